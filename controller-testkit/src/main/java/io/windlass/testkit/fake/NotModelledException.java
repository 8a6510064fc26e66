package io.windlass.testkit.fake;

/**
 * The fake cluster was asked for something that a real server does and it does not. A reconciler cannot hide this: it
 * is thrown again to the test that runs the cluster.
 */
public final class NotModelledException extends UnsupportedOperationException {
    private static final long serialVersionUID = 1L;

    NotModelledException(String what) {
        super("the fake cluster does not model " + what + "; test this on the real control plane");
    }
}
