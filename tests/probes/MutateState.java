import java.io.File;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Scanner;

/** Prints the state that earlier runs could have modified, then performs the action named on stdin. */
public class MutateState {
    static final ThreadLocal<Integer> THREAD_LOCAL = ThreadLocal.withInitial(() -> 0);
    static int runCount;
    static byte[] allocation;

    static class FailingInitializer {
        static int value = Integer.parseInt("no");
    }

    public static void main(String[] args) throws Exception {
        Scanner input = new Scanner(System.in);
        String action = input.next();
        System.out.println(++runCount + " " + THREAD_LOCAL.get() + " " + Arrays.toString(args));
        System.out.println(new File("given").exists() + " " + 2.5 + 1234567890123L);
        switch (action) {
            case "mutate":
                THREAD_LOCAL.set(1);
                System.setOut(new PrintStream(System.err));
                System.setIn(null);
                break;
            case "throw":
                throw new IllegalStateException("no", new ArithmeticException());
            case "throw-in-initializer":
                System.out.println(FailingInitializer.value);
                break;
            case "exit":
                System.exit(259);
                break;
            case "exit-caught":
                try {
                    System.exit(0);
                } catch (Throwable caught) {
                    System.out.println("caught");
                    System.exit(1);
                }
                break;
            case "thread":
                new Thread(null, () -> System.out.println("late"), "solver", 1 << 26).start();
                break;
            case "throw-in-thread":
                new Thread(null, () -> input.nextInt(), "solver", 1 << 26).start();
                break;
            case "exit-in-thread":
                new Thread(() -> System.exit(5)).start();
                break;
            case "unflushed":
                new PrintWriter(System.out).println("lost");
                break;
            case "close":
                input.close();
                System.out.close();
                System.out.println("lost");
                break;
            case "cpu":
                for (long deadline = System.nanoTime() + 20_000_000_000L; System.nanoTime() < deadline; ) {
                    runCount++;
                }
                break;
            case "sleep":
                Thread.sleep(5000);
                break;
            case "large-output":
                System.out.println(new char[5 << 20]);
                break;
            case "allocate-50m":
            case "allocate-200m":
                allocation = new byte[(action.equals("allocate-50m") ? 50 : 200) << 20];
                break;
            default:
        }
    }
}
