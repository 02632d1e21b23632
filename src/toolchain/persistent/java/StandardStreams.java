package xiaoha;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** The standard streams of one run. Closing them leaves the file descriptors open for the next run. */
final class StandardStreams {
    private static final InputStream STDIN = new FileInputStream(FileDescriptor.in);
    private static final OutputStream STDOUT = new FileOutputStream(FileDescriptor.out);
    private static final OutputStream STDERR = new FileOutputStream(FileDescriptor.err);

    private final RunOutputStream stdout = new RunOutputStream(STDOUT);
    private volatile boolean disabled;

    /** Installs new streams as {@code System.in}, {@code System.out} and {@code System.err}. */
    StandardStreams() {
        System.setIn(new BufferedInputStream(new FilterInputStream(STDIN) {
            @Override
            public void close() {}
        }));
        System.setOut(new PrintStream(stdout, true));
        System.setErr(new PrintStream(new RunOutputStream(STDERR), true));
    }

    boolean isDisabled() {
        return disabled;
    }

    /** Discards all later writes. */
    void disableOutput() {
        // The amount of unflushed output that is lost at exit depends on the Java version.
        if (!disabled && stdout.hasBufferedBytes()) {
            Driver.abortDriver();
        }
        disabled = true;
    }

    private final class RunOutputStream extends BufferedOutputStream {
        RunOutputStream(OutputStream delegate) {
            super(delegate);
        }

        boolean hasBufferedBytes() {
            return count > 0;
        }

        @Override
        public void write(int value) throws IOException {
            if (!disabled) {
                super.write(value);
            }
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (!disabled) {
                super.write(bytes, offset, length);
            }
        }

        @Override
        public void close() throws IOException {
            flush();
        }
    }
}
