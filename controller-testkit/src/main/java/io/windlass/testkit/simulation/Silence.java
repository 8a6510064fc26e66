package io.windlass.testkit.simulation;

import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Drops what one thread prints to the console. Thousands of runs log millions of lines about faults that are meant, and
 * SLF4J has no way to lower a level. Other threads print as before.
 */
final class Silence extends PrintStream {
    private final PrintStream console;
    private final Thread silenced = Thread.currentThread();
    private volatile boolean over;

    private Silence(PrintStream console) {
        super(console, true, Charset.defaultCharset());
        this.console = console;
    }

    static <T> T during(Supplier<T> work) {
        Silence out = new Silence(System.out);
        Silence err = new Silence(System.err);
        System.setOut(out);
        System.setErr(err);
        try {
            return work.get();
        } finally {
            out.end(System.out, System::setOut);
            err.end(System.err, System::setErr);
        }
    }

    /** If a test on another thread has wrapped this stream meanwhile, it stays in place and passes everything on. */
    private void end(PrintStream current, Consumer<PrintStream> restore) {
        over = true;
        if (equals(current)) {
            restore.accept(console);
        }
    }

    private boolean passes() {
        return over || !Thread.currentThread().equals(silenced);
    }

    @Override
    public void write(int oneByte) {
        if (passes()) {
            super.write(oneByte);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (passes()) {
            super.write(bytes, offset, length);
        }
    }

    @Override
    public void println(@Nullable String line) {
        if (passes()) {
            super.println(line);
        }
    }

    @Override
    public void flush() {
        if (passes()) {
            super.flush();
        }
    }
}
