package io.windlass.cdi.cluster;

/** Ends a decision early, because something that it needs is missing or wrong. */
public final class HeldException extends Exception {
    private static final long serialVersionUID = 1;

    private final String reason;
    private final String detail;

    public HeldException(String reason, String detail) {
        super(reason, null, false, false);
        this.reason = reason;
        this.detail = detail;
    }

    public Hold hold() {
        return new Hold(reason, detail);
    }
}
