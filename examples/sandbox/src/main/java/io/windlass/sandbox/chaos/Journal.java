package io.windlass.sandbox.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;

/** A log whose lines carry the time, so that it can be read beside the daemons'. Safe for any thread. */
final class Journal implements Consumer<String>, AutoCloseable {
    private final PrintWriter file;

    Journal(Path path) throws IOException {
        this.file = new PrintWriter(Files.newBufferedWriter(path, UTF_8), true);
    }

    @Override
    public void accept(String line) {
        file.println(Instant.now() + " " + line);
    }

    @Override
    public void close() {
        file.close();
    }
}
