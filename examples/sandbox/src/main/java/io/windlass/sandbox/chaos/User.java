package io.windlass.sandbox.chaos;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.DeleteOptions;
import io.windlass.client.Patch;
import io.windlass.client.RefusedException.Reason;
import io.windlass.json.JsonObject;
import io.windlass.pods.Pods;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.sandbox.acceptance.Uploader;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Asks for things, and waits until they have happened. It repeats a request until it is stored, and reads from the
 * checker, so it outlasts an outage. For one thread.
 */
final class User {
    static final String NAMESPACE = "chaos";

    private static final int LONGEST_REST_MILLIS = 6_000;

    private final Client client;
    private final Checker checker;
    private final Run run;
    private final Random random;
    private String lastRefusal = "";

    User(Client client, Checker checker, Run run, long seed) {
        this.client = client;
        this.checker = checker;
        this.run = run;
        this.random = new Random(seed);
    }

    int choose(int bound) {
        return random.nextInt(bound);
    }

    void rest() {
        run.pause(Duration.ofMillis(choose(LONGEST_REST_MILLIS)));
    }

    void got(String what) {
        run.count(what, 1);
    }

    /** The name must be new to the run. */
    @CanIgnoreReturnValue
    Stored create(Sort sort, String name, JsonObject manifest) {
        ObjectKey key = ObjectKey.of(NAMESPACE, name);
        JsonObject object =
                manifest.edit("metadata", it -> it.with("namespace", NAMESPACE).with("name", name));
        // A webhook may refuse a repeat before the server has found that the name is taken.
        insist("create " + sort + " " + key, () -> {
            if (client.get(sort.kind(), key).isEmpty()) {
                client.create(sort.kind(), object);
            }
        });
        return find(sort, key);
    }

    void setSpec(Stored object, JsonObject fields) {
        Patch patch = Patch.merge(JsonObject.EMPTY.with("spec", fields));
        insist("change " + object, () -> client.patch(object.sort().kind(), object.key(), patch));
    }

    void setUnschedulable(String node, boolean unschedulable) {
        Patch patch = Patch.merge(JsonObject.EMPTY.edit("spec", spec -> spec.with("unschedulable", unschedulable)));
        insist("change node " + node, () -> client.patch(Kinds.NODE.raw(), ObjectKey.named(node), patch));
    }

    /** Asks until it is allowed, as {@code kubectl drain} does. The checker sees it if a running guest goes with the pod. */
    void evict(Stored pod) {
        insist("evict " + pod, () -> Pods.of(client).evict(pod.metadata()));
    }

    /** A reply may be lost after the image has arrived, and the server is then gone. */
    void upload(Stored disk, byte[] image) {
        Uploader uploader = new Uploader(client, Uploader.Proxy.STAND_IN, run.patience());
        insistUntil("take the upload to " + disk, () -> {
            try {
                uploader.send(disk.key(), image);
                return true;
            } catch (IOException e) {
                lastRefusal = String.valueOf(e.getMessage());
                return read(cluster ->
                        cluster.withUid(disk.uid()).filter(Stored::hasEnded).isPresent());
            }
        });
    }

    /** Returns once it has gone. */
    void delete(Stored object) {
        checker.expectDeletion(object);
        DeleteOptions itAlone = DeleteOptions.STANDARD.ifUid(object.uid());
        insist("delete " + object, () -> {
            try {
                client.delete(object.sort().kind(), object.key(), itAlone);
            } catch (ApiException e) {
                if (!e.is(Reason.CONFLICT)) {
                    throw e;
                }
            }
        });
        run.await(
                () -> object + " to go" + stateOf(object),
                () -> read(cluster -> cluster.withUid(object.uid()).isEmpty()));
    }

    /** Waits for an object of this key to exist. */
    Stored find(Sort sort, ObjectKey key) {
        run.await(
                () -> sort + " " + key + " to exist",
                () -> read(cluster -> cluster.get(sort, key).isPresent()));
        return read(cluster -> cluster.get(sort, key)).orElseThrow();
    }

    /** Waits until the object that has this one's key passes the test, and returns it as it is then. */
    @CanIgnoreReturnValue
    Stored await(Stored object, String what, BiPredicate<Stored, Cluster> test) {
        Function<Cluster, Optional<Stored>> current = cluster -> cluster.get(object.sort(), object.key());
        run.await(
                () -> object + " to " + what + stateOf(object),
                () -> read(cluster -> current.apply(cluster)
                        .filter(now -> test.test(now, cluster))
                        .isPresent()));
        return read(current).orElseThrow();
    }

    void awaitSuccess(Stored object) {
        if (!await(object, "finish", (now, cluster) -> now.hasEnded()).phase().equals("Succeeded")) {
            throw new Violation(object + " has failed" + stateOf(object));
        }
    }

    <T> T read(Function<Cluster, T> question) {
        return checker.read(question);
    }

    private String stateOf(Stored object) {
        return read(cluster -> cluster.get(object.sort(), object.key()))
                .map(now -> "; its status is " + now.status())
                .orElse("; it does not exist");
    }

    private void insist(String what, Runnable request) {
        insistUntil(what, () -> {
            request.run();
            return true;
        });
    }

    private void insistUntil(String what, BooleanSupplier request) {
        run.await(() -> "the server to " + what + ": " + lastRefusal, () -> {
            try {
                if (request.getAsBoolean()) {
                    return true;
                }
            } catch (ApiException e) {
                lastRefusal = e.detail();
            }
            run.pause(Duration.ofSeconds(1));
            return false;
        });
    }
}
