package io.windlass.kubevirt.pool;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.kubevirt.core.VirtFinalizers;
import io.windlass.kubevirt.snapshot.VmManifest;
import io.windlass.kubevirt.snapshot.VmVolume;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a pool makes its VMs from: its {@code virtualMachineTemplate} and its {@code nameGeneration}. */
public record MemberTemplate(JsonObject vm, JsonObject nameGeneration) {
    /** A guest's devices keep their PCI addresses only while these stay. */
    private static final List<String> KEPT_ANNOTATIONS =
            List.of(VirtAnnotations.PCI_TOPOLOGY_VERSION, VirtAnnotations.PCI_INTERFACE_SLOT_COUNT);

    /** The parts by which two templates are compared, each equal exactly if it means the same. */
    public record Shape(Json vm, Json vmi, Json dataVolumes) {}

    /** Returns the VMs' labels and annotations. */
    public Metadata metadata() {
        return Metadata.of(vm);
    }

    public boolean hasVmiTemplate() {
        return !vm.object("spec", "template", "spec").isEmpty();
    }

    public Shape shape() {
        JsonObject spec = spec(0);
        return new Shape(
                GoForm.of(vm.with("spec", spec)),
                GoForm.of(spec.object("template")),
                GoForm.of(spec.array("dataVolumeTemplates")));
    }

    /** Returns the new VM of one index. */
    public PoolMember member(String pool, long index, String revision) {
        // The VM controller would add its marks first of all, in a write of their own.
        Metadata own = VirtAnnotations.withObservedVersions(Metadata.named(pool + "-" + index))
                .withFinalizer(VmPool.FINALIZER)
                .withFinalizer(VirtFinalizers.VM);
        return new PoolMember(JsonObject.EMPTY
                .with("metadata", marked(own, revision).json())
                .with("spec", labelled(spec(index), revision)));
    }

    /**
     * Returns the VM with this template's spec. It keeps its firmware identity, and the labels and annotations that
     * others have given it.
     *
     * @param earlier the template that it was made from, if that is still known
     */
    public PoolMember update(PoolMember member, Optional<MemberTemplate> earlier, String revision) {
        Metadata own = member.metadata();
        Metadata given = earlier.map(MemberTemplate::metadata).orElse(Metadata.EMPTY);
        for (String key : given.labels().keySet()) {
            own = own.withLabel(key, null);
        }
        for (String key : given.annotations().keySet()) {
            own = own.withAnnotation(key, null);
        }
        JsonObject spec = labelled(spec(member.index()), revision)
                .edit("template", template -> withIdentity(template, member.vmiTemplate()));
        return new PoolMember(
                member.json().with("metadata", marked(own, revision).json()).with("spec", spec));
    }

    private Metadata marked(Metadata own, String revision) {
        return own.withLabels(metadata().labels())
                .withAnnotations(metadata().annotations())
                .withLabel(VmPool.REVISION_LABEL, revision);
    }

    private static JsonObject labelled(JsonObject spec, String revision) {
        return spec.edit(
                "template",
                template -> template.with(
                        "metadata",
                        Metadata.of(template)
                                .withLabel(VmPool.REVISION_LABEL, revision)
                                .json()));
    }

    private static JsonObject withIdentity(JsonObject template, JsonObject stored) {
        Map<String, String> annotations =
                Maps.filterKeys(Metadata.of(stored).annotations(), KEPT_ANNOTATIONS::contains);
        JsonObject result = template.with(
                "metadata", Metadata.of(template).withAnnotations(annotations).json());
        for (String field : List.of("uuid", "serial")) {
            String value = stored.object("spec", "domain", "firmware").string(field);
            if (!value.isEmpty()) {
                result = result.edit(
                        "spec",
                        spec -> spec.edit(
                                "domain", domain -> domain.edit("firmware", firmware -> firmware.with(field, value))));
            }
        }
        return result;
    }

    private JsonObject spec(long index) {
        String suffix = "-" + index;
        VmManifest template = new VmManifest(vm);
        return template.withDisks(
                        template.volumes().stream()
                                .map(volume -> volume.isDisk()
                                                && template.dataVolumeTemplate(volume.pvcName())
                                                        .isPresent()
                                        ? volume.withPvcName(volume.pvcName() + suffix)
                                        : new VmVolume(withIndexedReferences(volume.json(), suffix)))
                                .toList(),
                        template.dataVolumeTemplates().stream()
                                .map(disk -> disk.withName(disk.name() + suffix))
                                .toList())
                .json()
                .object("spec");
    }

    private JsonObject withIndexedReferences(JsonObject volume, String suffix) {
        JsonObject result = nameGeneration.isTrue("appendIndexToConfigMapRefs")
                ? append(volume, List.of("configMap", "name"), suffix)
                : volume;
        if (nameGeneration.isTrue("appendIndexToSecretRefs")) {
            result = append(result, List.of("secret", "secretName"), suffix);
            for (List<String> reference : Lists.cartesianProduct(
                    List.of("cloudInitNoCloud", "cloudInitConfigDrive"),
                    List.of("secretRef", "networkDataSecretRef"),
                    List.of("name"))) {
                result = append(result, reference, suffix);
            }
        }
        return result;
    }

    private static JsonObject append(JsonObject holder, List<String> path, String suffix) {
        String key = path.get(0);
        if (!holder.has(key)) {
            return holder;
        }
        return path.size() == 1
                ? holder.with(key, holder.string(key) + suffix)
                : holder.edit(key, inner -> append(inner, path.subList(1, path.size()), suffix));
    }
}
