package io.windlass.client;

import org.jspecify.annotations.Nullable;

/** A request was sent and no verdict came: a time-out, a dropped connection or a server error. */
public final class UnknownOutcomeException extends ApiException {
    private static final long serialVersionUID = 1L;

    /** Creates the exception. {@code detail} says what happened instead of a verdict. */
    public UnknownOutcomeException(Request request, String detail, @Nullable Throwable cause) {
        super(request.toString(), detail, request.verb().isWrite() ? "it may have taken effect" : "", cause);
    }
}
