package xiaoha;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Accepts a program only if every JDK member that it references is known to leave no state for later runs.
 * A class file's constant pool lists every field and method that the class references.
 */
final class ClassVerifier {
    /** Matches {@code class.member}. */
    private static final Pattern ALLOWED_MEMBERS = compileAlternation(
            "\\[.*\\.clone",
            "java/lang/(Object|String|StringBuilder|StringBuffer|CharSequence|Math|StrictMath)\\..*",
            "java/lang/(Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number)\\..*",
            "java/lang/(Enum|Record|Comparable|Iterable|Runnable|AutoCloseable|ThreadLocal)\\..*",
            "java/(lang|io)/(Throwable|\\w*Exception|\\w*Error)\\..*",
            "java/lang/System\\.(in|out|err|setIn|setOut|setErr|exit|arraycopy|lineSeparator)",
            "java/lang/System\\.(currentTimeMillis|nanoTime|getProperty|gc)",
            "java/lang/Class\\.(desiredAssertionStatus|getName|getSimpleName)",
            "java/lang/Thread\\.(<init>|start|run|join|sleep|currentThread|setPriority)",
            "java/lang/invoke/(LambdaMetafactory|StringConcatFactory)\\..*",
            "java/lang/runtime/(ObjectMethods|SwitchBootstraps)\\..*",
            "java/util/(?!Timer|\\w*TimeZone|\\w*ResourceBundle|ServiceLoader)[\\w$]+\\..*",
            "java/util/(function|stream|regex|concurrent/atomic)/.*",
            "java/util/concurrent/(ThreadLocalRandom|TimeUnit|\\w*Queue|\\w*Deque)\\..*",
            "java/(math|text|nio/charset|awt/geom)/.*",
            "java/awt/Point\\..*",
            "java/io/(Buffered|ByteArray|Data|Filter|Pushback|)(In|Out)putStream\\..*",
            "java/io/(Buffered|String|InputStream|OutputStream|Print|)(Reader|Writer)\\..*",
            "java/io/(PrintStream|StreamTokenizer|Closeable|FileReader|FileInputStream)\\..*",
            "java/io/File\\.(<init>|exists)");

    /** Matches {@code class.member:descriptor}. For an inherited member, the class may be one of the program's. */
    private static final Pattern DENIED_MEMBERS = compileAlternation(
            ".*\\.(setDefault\\w*|setDaemon|parallel\\w*|intern|get\\w*StackTraces?):.*",
            // These constructors open a file for writing.
            "java/\\w+/(Print\\w+|Formatter)\\.<init>:\\(Ljava/(lang/String|io/File);.*");

    private static final int TAG_UTF8 = 1;
    private static final int TAG_LONG = 5;
    private static final int TAG_DOUBLE = 6;
    private static final int TAG_CLASS = 7;
    private static final int TAG_FIELDREF = 9;
    private static final int TAG_INTERFACE_METHODREF = 11;

    /** The size in bytes of a constant pool entry after its tag, indexed by tag. */
    private static final int[] ENTRY_SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final int POOL_COUNT_OFFSET = 8;

    private final ByteBuffer classFile;
    private final int[] entryOffsets;
    private final String[] strings;
    private final int poolEnd;

    private ClassVerifier(byte[] bytes) throws IOException {
        classFile = ByteBuffer.wrap(bytes);
        entryOffsets = new int[classFile.getChar(POOL_COUNT_OFFSET)];
        strings = new String[entryOffsets.length];
        int offset = POOL_COUNT_OFFSET + 2;
        for (int index = 1; index < entryOffsets.length; index++) {
            entryOffsets[index] = offset;
            int tag = bytes[offset++];
            if (tag == TAG_UTF8) {
                strings[index] = new DataInputStream(new ByteArrayInputStream(bytes, offset, bytes.length)).readUTF();
                offset += 2 + classFile.getChar(offset);
            } else if (tag == TAG_LONG || tag == TAG_DOUBLE) {
                index++;
            }
            offset += ENTRY_SIZES[tag];
        }
        poolEnd = offset;
    }

    /** Returns the rewritten class files by class name. Aborts the driver if a class fails verification. */
    static Map<String, byte[]> loadClasses(Path buildDirectory) throws IOException {
        Map<String, byte[]> classes = new HashMap<>();
        try (Stream<Path> files = Files.walk(buildDirectory)) {
            for (Path path : files.toArray(Path[]::new)) {
                String name = buildDirectory.relativize(path).toString().replace('/', '.');
                if (name.endsWith(".class") && !name.equals("xiaoha_runtime.Launcher.class")) {
                    classes.put(name.substring(0, name.lastIndexOf('.')), Files.readAllBytes(path));
                }
            }
        }
        for (Map.Entry<String, byte[]> entry : classes.entrySet()) {
            entry.setValue(new ClassVerifier(entry.getValue()).verifyAndRewrite(classes.keySet()));
        }
        return classes;
    }

    /** Verifies the class file, and returns it with {@code System.exit} redirected to {@link Driver#exit}. */
    private byte[] verifyAndRewrite(Set<String> programClasses) throws IOException {
        for (int index = 1; index < entryOffsets.length; index++) {
            // A finalizer could run during a later input's run.
            if ("finalize".equals(strings[index])) {
                Driver.abortDriver();
            }
            int tag = classFile.get(entryOffsets[index]);
            if (entryOffsets[index] == 0 || tag < TAG_FIELDREF || tag > TAG_INTERFACE_METHODREF) {
                continue;
            }
            String owner = strings[readReference(readReference(index, 0), 0)];
            String member = owner + "." + strings[readReference(readReference(index, 1), 0)];
            String descriptor = strings[readReference(readReference(index, 1), 1)];
            boolean isAllowed =
                    programClasses.contains(owner.replace('/', '.')) || ALLOWED_MEMBERS.matcher(member).matches();
            if (!isAllowed || DENIED_MEMBERS.matcher(member + ":" + descriptor).matches()) {
                Driver.abortDriver();
            }
            if (member.equals("java/lang/System.exit")) {
                classFile.putChar(entryOffsets[index] + 1, (char) (entryOffsets.length + 1));
            }
        }

        // Append two constant pool entries for the driver class: its name and a class reference.
        classFile.putChar(POOL_COUNT_OFFSET, (char) (entryOffsets.length + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream output = new DataOutputStream(bytes);
        output.write(classFile.array(), 0, poolEnd);
        output.writeByte(TAG_UTF8);
        output.writeUTF("xiaoha/Driver");
        output.writeByte(TAG_CLASS);
        output.writeChar(entryOffsets.length);
        output.write(classFile.array(), poolEnd, classFile.limit() - poolEnd);
        return bytes.toByteArray();
    }

    /** Returns the constant pool index stored in operand {@code operandIndex} (0 or 1) of entry {@code index}. */
    private int readReference(int index, int operandIndex) {
        return classFile.getChar(entryOffsets[index] + 1 + 2 * operandIndex);
    }

    private static Pattern compileAlternation(String... patterns) {
        return Pattern.compile(String.join("|", patterns));
    }
}
