package io.windlass.client;

import static java.util.Objects.requireNonNull;

import io.windlass.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * A request did not succeed. There are exactly two cases, and they must not be confused: after a
 * {@link RefusedException} nothing changed, and after an {@link UnknownOutcomeException} a write may have landed, or
 * may land later.
 */
public abstract sealed class ApiException extends RuntimeException permits RefusedException, UnknownOutcomeException {
    private static final long serialVersionUID = 1L;

    private final String detail;

    ApiException(String action, String detail, String remedy, @Nullable Throwable cause) {
        super("cannot " + action + ": " + detail + (remedy.isEmpty() ? "" : "; " + remedy), cause);
        this.detail = detail;
    }

    /** Returns the exception for a {@code Status} that the server answered a request with. */
    public static ApiException of(Request request, JsonObject status) {
        long code = status.number("code", 500);
        // A server error can come after the write was stored, as when etcd's own reply was lost.
        return code >= 500 || code == 408
                ? new UnknownOutcomeException(
                        request, "the server answered " + code + ": " + status.string("message"), null)
                : new RefusedException(request, RefusedException.reasonOf(request, status), status, null);
    }

    /** Returns the cause alone, as the server or the network gave it, without the request and the remedy. */
    public String detail() {
        return detail;
    }

    /** Returns whether the request was refused for this reason. */
    public boolean is(RefusedException.Reason reason) {
        return this instanceof RefusedException refused && refused.reason() == reason;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
