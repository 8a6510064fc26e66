package io.windlass.examples.apps;

import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Stands in for a DNS zone. Each change goes through {@code caller}, which may fail it or hold it back. */
final class StandInZone implements DnsZone {
    final Map<ObjectKey, String> records = new TreeMap<>();
    BiConsumer<String, Runnable> caller = (description, effect) -> effect.run();

    @Override
    public String hostname(ObjectKey app) {
        return app.name() + ".test";
    }

    @Override
    public void put(ObjectKey app, String address) throws IOException {
        call("put the record of " + app, () -> records.put(app, address));
    }

    @Override
    public void remove(ObjectKey app) throws IOException {
        call("remove the record of " + app, () -> records.remove(app));
    }

    @Override
    public List<ObjectKey> apps() {
        return List.copyOf(records.keySet());
    }

    private void call(String description, Runnable effect) throws IOException {
        try {
            caller.accept(description, effect);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
