package io.windlass.sandbox;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Standard output, which falls silent on Ctrl-C: what fails while everything is being stopped is no news. */
final class Terminal implements Consumer<String> {
    private volatile boolean signalled;

    @Override
    public void accept(String line) {
        awaitExitIfSignalled();
        System.out.println(line);
    }

    void closeOnSignal(Runnable closer) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            signalled = true;
            closer.run();
        }));
    }

    /** The JVM ends as soon as the hook has. */
    void awaitExitIfSignalled() {
        if (signalled) {
            Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
        }
    }
}
