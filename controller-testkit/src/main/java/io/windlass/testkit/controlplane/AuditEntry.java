package io.windlass.testkit.controlplane;

import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import java.time.Instant;
import java.util.Set;

/**
 * One request, as the API server logged it.
 *
 * @param time when it arrived
 * @param verb as RBAC names it
 * @param resource as kubectl names it: {@code pods}, {@code deployments.apps}; or the path, if it is not a resource's
 * @param subresource empty for the object itself
 * @param code the HTTP status of the answer
 * @param message why it was refused, if it was
 */
public record AuditEntry(
        Instant time,
        String user,
        String userAgent,
        String verb,
        String resource,
        String subresource,
        ObjectKey key,
        int code,
        String message) {
    private static final Set<String> WRITES = Set.of("create", "update", "patch", "delete", "deletecollection");

    static AuditEntry of(JsonObject event) {
        JsonObject target = event.object("objectRef");
        String group = target.string("apiGroup");
        JsonObject answer = event.object("responseStatus");
        return new AuditEntry(
                Instant.parse(event.string("requestReceivedTimestamp")),
                event.object("user").string("username"),
                event.string("userAgent"),
                event.string("verb"),
                target.isEmpty()
                        ? event.string("requestURI")
                        : target.string("resource") + (group.isEmpty() ? "" : "." + group),
                target.string("subresource"),
                ObjectKey.of(target.string("namespace"), target.string("name")),
                (int) answer.number("code", 0),
                answer.string("message"));
    }

    /** Returns whether it asked for a change, whatever the answer. */
    public boolean isWrite() {
        return WRITES.contains(verb);
    }

    /** Returns whether the answer was a success. */
    public boolean succeeded() {
        return code / 100 == 2;
    }

    /** Returns whether it was refused as Unauthorized or Forbidden. */
    public boolean isRefusal() {
        return code == 401 || code == 403;
    }

    /** Returns whether it concerns this kind, or one of its subresources. */
    public boolean concerns(Kind<?> kind) {
        return resource.equals(kind.resource().toString());
    }

    @Override
    public String toString() {
        String target = subresource.isEmpty() ? resource : resource + "/" + subresource;
        return (user + " " + verb + " " + target + " " + key + ": " + code + " " + message).strip();
    }
}
