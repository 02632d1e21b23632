package xiaoha_runtime;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Runs a main class, and exits with code 1 on an uncaught exception in any thread. The JVM does so only for main. */
public final class Launcher implements Thread.UncaughtExceptionHandler {
    /** The runner keeps only both ends of a long stderr, which must include the name of the error. */
    private static final int MAX_VM_ERROR_FRAMES = 64;

    /** Released before a report, which needs memory even if static fields keep the heap full. */
    private static volatile byte[] reservedMemory = new byte[256 << 10];

    private Launcher() {}

    /** {@code args}: the main class, then the program's arguments. */
    public static void main(String[] args) throws Throwable {
        Thread.setDefaultUncaughtExceptionHandler(new Launcher());
        Class<?> mainClass = Class.forName(args[0]);
        Method main = findMain(mainClass);
        main.setAccessible(true);
        try {
            Object instance = null;
            if (!Modifier.isStatic(main.getModifiers())) {
                Constructor<?> constructor = mainClass.getDeclaredConstructor();
                constructor.setAccessible(true);
                instance = constructor.newInstance();
            }
            Object[] parameters = {Arrays.copyOfRange(args, 1, args.length)};
            main.invoke(instance, main.getParameterTypes().length == 0 ? null : parameters);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    private static Method findMain(Class<?> mainClass) {
        // Since Java 25, class file version 69, main need not be public or static, or have a parameter.
        boolean allowsInstanceMain = System.getProperty("java.class.version").compareTo("69") >= 0;
        for (int parameterCount = 1; parameterCount >= (allowsInstanceMain ? 0 : 1); parameterCount--) {
            Class<?>[] parameterTypes = parameterCount == 0 ? new Class<?>[0] : new Class<?>[] {String[].class};
            for (Class<?> owner = mainClass; owner != null; owner = owner.getSuperclass()) {
                try {
                    Method main = owner.getDeclaredMethod("main", parameterTypes);
                    int modifiers = main.getModifiers();
                    boolean isPublicStatic = Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers);
                    boolean isEntryPoint = isPublicStatic || allowsInstanceMain && !Modifier.isPrivate(modifiers);
                    if (isEntryPoint && main.getReturnType() == void.class) {
                        return main;
                    }
                } catch (NoSuchMethodException notDeclared) {
                    continue;
                }
            }
        }
        System.err.println("Error: class " + mainClass.getName() + " has no public static void main(String[] args)");
        System.exit(1);
        return null;
    }

    @Override
    public void uncaughtException(Thread thread, Throwable throwable) {
        reservedMemory = null;
        // The JVM ignores the error that Thread.stop throws.
        if (throwable.getClass().getName().equals("java.lang.ThreadDeath")) {
            return;
        }
        try {
            Throwable cause = throwable;
            for (int depth = 0; cause != null && depth < 100; depth++, cause = cause.getCause()) {
                trimStackTrace(cause);
            }
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            throwable.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Removes the frames of this class and of its reflective calls. */
    private static void trimStackTrace(Throwable throwable) {
        StackTraceElement[] frames = throwable.getStackTrace();
        int frameCount = frames.length;
        if (frameCount > 0 && frames[frameCount - 1].getClassName().equals(Launcher.class.getName())) {
            do {
                frameCount--;
            } while (frameCount > 0 && frames[frameCount - 1].getClassName().matches("(java|jdk|sun)\\..*"));
        }
        int maxFrameCount = throwable instanceof VirtualMachineError ? MAX_VM_ERROR_FRAMES : frameCount;
        throwable.setStackTrace(Arrays.copyOf(frames, Math.min(frameCount, maxFrameCount)));
    }
}
