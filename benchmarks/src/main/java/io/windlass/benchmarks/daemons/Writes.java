package io.windlass.benchmarks.daemons;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.windlass.resource.Kinds;
import io.windlass.testkit.controlplane.Account;
import io.windlass.testkit.controlplane.AuditEntry;
import io.windlass.testkit.controlplane.AuditLog;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/** A daemon's write requests, events and refused ones included. */
record Writes(List<AuditEntry> requests) {
    /** Leaves out renewals of the lock, which do not depend on the load. */
    static Writes of(AuditLog log, Account account) {
        return new Writes(
                log.by(account).where(entry -> !entry.concerns(Kinds.LEASE)).writes());
    }

    int count() {
        return requests.size();
    }

    long refused() {
        return requests.stream().filter(write -> !write.succeeded()).count();
    }

    /** Returns a line for each verb and resource, with how many there were for each of this many objects. */
    String describe(int objects) {
        return requests.stream().collect(groupingBy(Writes::sortOf, TreeMap::new, counting())).entrySet().stream()
                .map(sort ->
                        String.format(Locale.ROOT, "%10.2f %s%n", (double) sort.getValue() / objects, sort.getKey()))
                .collect(joining());
    }

    private static String sortOf(AuditEntry write) {
        return write.resource() + (write.subresource().isEmpty() ? "" : "/" + write.subresource()) + ": " + write.verb()
                + (write.succeeded() ? "" : ", refused with " + write.code());
    }
}
