package io.windlass.cache;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.client.Selection;
import io.windlass.json.Trim;
import io.windlass.resource.Selector;
import java.time.Duration;

/**
 * What an informer holds, and how it keeps it current.
 *
 * @param resync how often every object is announced again, changed or not; zero for never
 * @param silenceLimit how long a watch may say nothing before it is taken for dead
 */
public record CacheOptions(Selection selection, Trim trim, Duration resync, Duration silenceLimit) {
    /** Every object, whole. The server sends a bookmark each minute, so 90 s of silence means trouble. */
    public static final CacheOptions STANDARD =
            new CacheOptions(Selection.ALL, Trim.NOTHING, Duration.ZERO, Duration.ofSeconds(90));

    /** Checks the durations. */
    public CacheOptions {
        checkArgument(!resync.isNegative(), "the resync period must not be negative");
        checkArgument(silenceLimit.toSeconds() >= 2, "the silence limit must be at least 2 s");
    }

    /** Returns a copy for one namespace; for all, if it is empty. */
    public CacheOptions inNamespace(String namespace) {
        return selecting(selection.inNamespace(namespace));
    }

    /** Returns a copy for the objects with these labels. Any other object reads as absent. */
    public CacheOptions labelled(Selector selector) {
        return selecting(selection.labelled(selector));
    }

    /** Returns a copy for the objects in which a field, such as {@code metadata.name}, has this value. */
    public CacheOptions where(String path, String value) {
        return selecting(selection.where(path, value));
    }

    /** Returns a copy that fetches and holds only metadata. */
    public CacheOptions onlyMetadata() {
        return selecting(selection.onlyMetadata());
    }

    /** Returns a copy that holds only what {@code kept} keeps. */
    public CacheOptions trimmed(Trim kept) {
        return new CacheOptions(selection, kept, resync, silenceLimit);
    }

    /** Returns a copy with this resync period. */
    public CacheOptions resyncEvery(Duration period) {
        return new CacheOptions(selection, trim, period, silenceLimit);
    }

    /** Returns a copy with this limit on silence. */
    public CacheOptions withSilenceLimit(Duration limit) {
        return new CacheOptions(selection, trim, resync, limit);
    }

    private CacheOptions selecting(Selection other) {
        return new CacheOptions(other, trim, resync, silenceLimit);
    }
}
