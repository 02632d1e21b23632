package xiaoha;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Map;

/**
 * Persistent Java runtime: reloads the program's classes for each input, which resets their static fields.
 * {@link ClassVerifier} rejects programs that could modify any other JVM state.
 */
public final class Driver extends ThreadGroup {
    /** How long the program's threads may keep running after {@code System.exit}. */
    private static final long EXIT_TIMEOUT_NANOSECONDS = 100_000_000;

    private static final int MAX_OPEN_FILES = 200;

    private static volatile StandardStreams streams;
    private static volatile int exitCode;
    private static volatile long exitTimeNanoseconds;

    private final Map<String, byte[]> classes;
    private final String mainClass;

    private Driver(Map<String, byte[]> classes, String mainClass) {
        super("main");
        this.classes = classes;
        this.mainClass = mainClass;
    }

    /** {@code args}: the build directory, the main class, and the request and response file descriptors. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Driver driver = new Driver(ClassVerifier.loadClasses(Paths.get(args[0])), args[1]);
        try (InputStream requests = new FileInputStream("/proc/self/fd/" + args[2]);
                OutputStream responses = new FileOutputStream("/proc/self/fd/" + args[3])) {
            byte[] request = new byte[4096];
            while (true) {
                responses.write((exitCode + " 0 0\n").getBytes(StandardCharsets.UTF_8));
                int length = requests.read(request);
                if (length <= 0) {
                    return;
                }
                String[] fields = new String(request, 0, length, StandardCharsets.UTF_8).split("\0", -1);
                driver.serveRequest(Arrays.copyOfRange(fields, 1, fields.length - 1));
            }
        }
    }

    /** Halts the JVM, so that the caller falls back to a cold start. */
    static void abortDriver() {
        Runtime.getRuntime().halt(1);
    }

    /** Replaces {@code System.exit}. Later output and exit codes are discarded. */
    public static void exit(int code) {
        finishRun(code);
        throw new Error("the program has exited");
    }

    private static synchronized void finishRun(int code) {
        if (!streams.isDisabled()) {
            exitCode = code & 0xff;
            exitTimeNanoseconds = System.nanoTime();
            streams.disableOutput();
        }
    }

    private void serveRequest(String[] args) throws InterruptedException {
        exitCode = 0;
        streams = new StandardStreams();
        new Thread(this, () -> runMain(args), "main").start();
        Thread[] liveThreads = new Thread[1];
        while (enumerate(liveThreads) > 0) {
            liveThreads[0].join(20);
            if (streams.isDisabled() && System.nanoTime() - exitTimeNanoseconds > EXIT_TIMEOUT_NANOSECONDS) {
                abortDriver();
            }
        }
        streams.disableOutput();
        // File descriptors that a program leaks are closed only on garbage collection.
        if (new File("/proc/self/fd").list().length > MAX_OPEN_FILES) {
            abortDriver();
        }
    }

    private void runMain(String[] args) {
        try {
            Method main = new ProgramClassLoader().loadClass(mainClass).getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
                abortDriver();
            }
            main.setAccessible(true);
            main.invoke(null, (Object) args);
        } catch (InvocationTargetException throwable) {
            handleMainFailure(throwable.getCause());
        } catch (ReflectiveOperationException | RuntimeException invalidMain) {
            abortDriver();
        } catch (Error initializerError) {
            handleMainFailure(initializerError);
        }
    }

    private void handleMainFailure(Throwable throwable) {
        Throwable cause = throwable;
        for (int depth = 0; cause != null && depth < 100; depth++, cause = cause.getCause()) {
            removeDriverFrames(cause);
        }
        uncaughtException(Thread.currentThread(), throwable);
    }

    private void removeDriverFrames(Throwable throwable) {
        StackTraceElement[] frames = throwable.getStackTrace();
        int frameCount = frames.length;
        if (Arrays.stream(frames).anyMatch(frame -> frame.getMethodName().equals("runMain"))) {
            while (frameCount > 0 && !classes.containsKey(frames[frameCount - 1].getClassName())) {
                frameCount--;
            }
        }
        throwable.setStackTrace(Arrays.copyOf(frames, frameCount));
    }

    /** As on a cold start, an uncaught exception in any thread ends the run with exit code 1. */
    @Override
    public void uncaughtException(Thread thread, Throwable throwable) {
        // An OutOfMemoryError or StackOverflowError may have left JDK classes partially initialized.
        if (throwable instanceof VirtualMachineError) {
            abortDriver();
        }
        if (!streams.isDisabled()) {
            super.uncaughtException(thread, throwable);
            finishRun(1);
        }
    }

    private final class ProgramClassLoader extends ClassLoader {
        ProgramClassLoader() {
            super(Driver.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (bytes == null) {
                return getParent().loadClass(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
