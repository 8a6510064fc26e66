package io.windlass.examples.apps;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.InetAddresses;
import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A zone that is a folder of files in the form of {@code /etc/hosts}, one for each App. Other files are left alone. */
record HostsFolder(Path folder, String domain) implements DnsZone {
    private static final String SUFFIX = ".app.hosts";
    private static final Pattern FILE = Pattern.compile("([-a-z0-9]+)\\.([-a-z0-9]+)" + Pattern.quote(SUFFIX));

    @Override
    public String hostname(ObjectKey app) {
        return app.name() + "." + app.namespace() + "." + domain;
    }

    @Override
    public void put(ObjectKey app, String address) throws IOException {
        checkArgument(InetAddresses.isInetAddress(address), "\"%s\" is not an IP address", address);
        Path file = fileOf(app);
        String line = address + " " + hostname(app) + "\n";
        if (!Files.exists(file) || !Files.readString(file).equals(line)) {
            // Moved into place, so that the DNS server never reads half a line.
            Files.move(Files.writeString(draftOf(file), line), file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    @Override
    public void remove(ObjectKey app) throws IOException {
        // Without the folder, as when a mount has failed, the record would only seem to be gone.
        if (!Files.isDirectory(folder)) {
            throw new IOException("cannot remove the record of " + app + ": the folder " + folder + " is missing");
        }
        Files.deleteIfExists(draftOf(fileOf(app)));
        Files.deleteIfExists(fileOf(app));
    }

    @Override
    public List<ObjectKey> apps() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> FILE.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .map(name -> ObjectKey.of(name.group(2), name.group(1)))
                    .sorted()
                    .toList();
        }
    }

    private Path fileOf(ObjectKey app) {
        String name = app.name() + "." + app.namespace() + SUFFIX;
        checkArgument(FILE.matcher(name).matches(), "%s cannot be part of a host name", app);
        return folder.resolve(name);
    }

    private static Path draftOf(Path file) {
        return file.resolveSibling("." + file.getFileName());
    }
}
