import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.ZonedDateTime;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Calls commonly used JDK APIs, and prints "done" if all succeed. */
public class StandardLibrary {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        int sum = pool.submit(() -> 1).get() + CompletableFuture.supplyAsync(() -> 2).get();
        pool.shutdown();
        sum += IntStream.range(0, 3).parallel().sum();

        Path file = Files.createTempFile(Files.createTempDirectory("a"), "b", "c");
        Files.write(file, new byte[1]);
        sum += Files.readAllBytes(Files.copy(file, file.resolveSibling("copy"))).length;
        Files.delete(file);

        ZonedDateTime.now();
        new SecureRandom().nextInt();
        ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        System.out.println(sum == 7 ? "done" : "wrong");
    }
}
