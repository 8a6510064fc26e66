package io.windlass.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.client.Client;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * What the API server was asked to write, and what it refused. A view: each call reads up to the present. Immutable.
 */
public final class AuditLog {
    private static final String MARKER = "windlass-audit-marker";

    /** Reads are logged so that their refusals are, except those of the accounts that nothing is refused to. */
    static final String POLICY = """
            apiVersion: audit.k8s.io/v1
            kind: Policy
            omitStages: [RequestReceived, ResponseStarted]
            rules:
            - {level: Metadata, verbs: [get], namespaces: [%s]}
            - {level: None, users: ["system:apiserver"]}
            - {level: None, userGroups: ["system:masters"], verbs: [get, list, watch]}
            - {level: Metadata}
            """.formatted(MARKER);

    private final Path file;
    private final Client admin;
    private final long start;
    private final Predicate<AuditEntry> filter;

    AuditLog(Path file, Client admin) {
        this(file, admin, 0, entry -> true);
    }

    private AuditLog(Path file, Client admin, long start, Predicate<AuditEntry> filter) {
        this.file = file;
        this.admin = admin;
        this.start = start;
        this.filter = filter;
    }

    /** Returns a view of what is logged after this call. */
    public AuditLog fromNow() {
        return new AuditLog(file, admin, catchUp(), filter);
    }

    /** Returns a view of this account's requests. */
    public AuditLog by(Account account) {
        return where(entry -> entry.user().equals(account.user()));
    }

    /** Returns a view of the requests for this kind. */
    public AuditLog of(Kind<?> kind) {
        return where(entry -> entry.concerns(kind));
    }

    /** Returns a view of the requests in this namespace. */
    public AuditLog in(String namespace) {
        return where(entry -> entry.key().namespace().equals(namespace));
    }

    /** Returns a view of the requests that match. */
    public AuditLog where(Predicate<AuditEntry> test) {
        return new AuditLog(file, admin, start, filter.and(test));
    }

    /** Returns every request but the administrator's reads, in the order in which they ended. An open watch has not. */
    public List<AuditEntry> requests() {
        return entries(entry -> true);
    }

    /** Returns every write request, successful or not, in the order in which they ended. */
    public List<AuditEntry> writes() {
        return entries(AuditEntry::isWrite);
    }

    /** Returns the requests that made an object. */
    public List<AuditEntry> creations() {
        return entries(entry ->
                entry.isWrite() && entry.code() == 201 && entry.subresource().isEmpty());
    }

    /** Returns every request, reads too, that was answered Unauthorized or Forbidden. */
    public List<AuditEntry> refusals() {
        return entries(AuditEntry::isRefusal);
    }

    private List<AuditEntry> entries(Predicate<AuditEntry> wanted) {
        return text(start, catchUp())
                .lines()
                .map(line -> AuditEntry.of(JsonObject.parse(line)))
                .filter(wanted.and(filter))
                .toList();
    }

    /**
     * The server logs a request after it has answered, so the log may lack one that the caller has just seen succeed.
     * A request of our own, awaited in the log, gives that one the time. Returns where the last whole line ends.
     */
    private long catchUp() {
        long from = file.toFile().length();
        String marker = UUID.randomUUID().toString();
        admin.get(Kinds.CONFIG_MAP.raw(), ObjectKey.of(MARKER, marker));
        Polling.until("the audit log", () -> {
            String tail = text(from, Long.MAX_VALUE);
            return tail.endsWith("\n") && tail.contains(marker);
        });
        byte[] tail = bytes(from, Long.MAX_VALUE);
        int end = tail.length;
        while (tail[end - 1] != '\n') {
            end--;
        }
        return from + end;
    }

    private String text(long from, long to) {
        return new String(bytes(from, to), UTF_8);
    }

    private byte[] bytes(long from, long to) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            in.skipNBytes(from);
            return in.readNBytes((int) Math.min(to - from, Integer.MAX_VALUE));
        } catch (IOException e) {
            throw new ControlPlaneException("cannot read the audit log: " + e, e);
        }
    }
}
