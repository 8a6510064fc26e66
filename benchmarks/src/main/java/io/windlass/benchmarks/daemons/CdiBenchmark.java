package io.windlass.benchmarks.daemons;

import io.windlass.benchmarks.harness.Observer;
import io.windlass.benchmarks.harness.Rounds;
import io.windlass.benchmarks.harness.Usage;
import io.windlass.benchmarks.harness.Workload;
import io.windlass.benchmarks.report.Measure;
import io.windlass.cache.CacheOptions;
import io.windlass.client.Selection;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.kubevirt.cdi.CdiCrds;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.sandbox.standin.StandIn;
import io.windlass.testkit.controlplane.AuditLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Imports many disks in a cluster full of pods that have nothing to do with them. */
@Command(
        name = "cdi",
        description = "cdi-controller: a storm of imports beside unrelated pods, on both sorts of storage.")
public final class CdiBenchmark implements Callable<Integer> {
    private static final String DATA_VOLUME = """
            spec:
              source: {http: {url: "http://images.example.test/disk.img"}}
              storage:
                storageClassName: %s
                accessModes: [ReadWriteOnce]
                volumeMode: Filesystem
                resources: {requests: {storage: 64Mi}}
            """;

    /** On CSI storage an import goes through a populator. */
    private enum Storage {
        CSI("CSI storage", StandIn.SNAPSHOT_CLASS, 0.5),
        OTHER("other storage", "stand-in", 1.0);

        final String title;
        final String className;
        final double aimForWrites;

        Storage(String title, String className, double aimForWrites) {
            this.title = title;
            this.className = className;
            this.aimForWrites = aimForWrites;
        }
    }

    @Mixin
    private Rounds rounds = new Rounds();

    @Mixin
    private OurDaemons ours = new OurDaemons();

    @Option(
            names = "--peer",
            description =
                    "A shell command that becomes the peer. It is given KUBECONFIG, the images' variables, and KEYS: a folder with token, server-signer and client-signer.")
    private @Nullable String peer;

    @Option(names = "--crds", description = "A file of further CRDs, which the peer needs in order to start.")
    private @Nullable Path crds;

    @Option(names = "--imports", description = "How many disks are imported (default: ${DEFAULT-VALUE}).")
    private int imports = 100;

    @Option(names = "--pods", description = "How many unrelated pods there are (default: ${DEFAULT-VALUE}).")
    private int pods = 1000;

    @Option(names = "--storage", split = ",", description = "Of ${COMPLETION-CANDIDATES} (default: both).")
    private List<Storage> storages = List.of(Storage.values());

    @Override
    public Integer call() throws IOException {
        List<JsonObject> definitions = new ArrayList<>(CdiCrds.all());
        if (crds != null) {
            definitions.addAll(Yaml.objects(Files.readString(crds)));
        }
        for (Storage storage : storages) {
            rounds.alternate(ours.cdiController().beside(peer), side -> {
                try (Arena arena = new Arena(rounds)) {
                    arena.plane.installCrds(definitions);
                    measure(arena, side, storage);
                }
            });
        }
        rounds.publish("cdi");
        return 0;
    }

    private void measure(Arena arena, Side side, Storage storage) {
        String crowded = arena.plane.newNamespace();
        arena.observer.create(Kinds.POD, pods, i -> new Workload(crowded, i).unscheduled());
        arena.startDataPlane();
        Daemon daemon = arena.startCdi(side);

        String namespace = arena.plane.newNamespace();
        JsonObject volume =
                Yaml.objects(DATA_VOLUME.formatted(storage.className)).get(0);
        AuditLog log = arena.plane.audit().fromNow();
        CompletableFuture<Long> done = arena.observer.when(
                DataVolume.KIND,
                CacheOptions.STANDARD,
                imports,
                stored -> stored.object("status").string("phase").equals("Succeeded"));
        long begun = System.nanoTime();
        arena.observer.create(
                DataVolume.KIND,
                imports,
                i -> volume.with(
                        "metadata", Metadata.named(namespace, "disk-" + i).json()));
        double seconds = Observer.seconds(begun, daemon.await(done));
        daemon.process()
                .awaitReady(
                        Duration.ofMinutes(10),
                        () -> arena.observer
                                .client()
                                .list(Kinds.POD.raw(), Selection.in(namespace).onlyMetadata())
                                .isEmpty());

        Writes writes = daemon.writesOnceQuiet(log);
        Usage usage = daemon.usage();
        String title = imports + " imports on " + storage.title + ": ";
        daemon.report(Measure.cost(title + "all Succeeded", "s"), seconds);
        daemon.report(Measure.cost(title + "writes for each", "", storage.aimForWrites), writes, imports);
        daemon.report(Measure.cost(title + "CPU for each", "ms"), usage.cpuMillis() / imports);
        daemon.report(Measure.cost(title + "peak resident memory", "MiB"), usage.peakMebibytes());
    }
}
