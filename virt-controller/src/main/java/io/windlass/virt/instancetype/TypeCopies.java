package io.windlass.virt.instancetype;

import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.controller.Caches;
import io.windlass.controller.Context;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmSpec;
import io.windlass.kubevirt.core.VmStatus;
import io.windlass.kubevirt.core.VmiTemplate;
import io.windlass.kubevirt.instancetype.TypeObject;
import io.windlass.kubevirt.instancetype.TypeRole;
import io.windlass.kubevirt.instancetype.TypeRole.Matcher;
import io.windlass.kubevirt.k8s.ControllerRevision;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.status.KnownPhrases;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps a VM's copies of its instance type and preference, so that an edit or a deletion of those changes no VM. */
public final class TypeCopies {
    private TypeCopies() {}

    /**
     * Returns the copies that this spec and status name. The live objects are never a fallback: they may have changed.
     */
    public static EffectiveSpec.Types of(VmSpec spec, VmStatus status, ObjectKey vm, Caches caches) {
        return (role, matcher) -> {
            String name = role.revisionOf(spec, status)
                    .orElseThrow(() -> notFound(role, role + " " + matcher.name() + " has not been copied yet"));
            TypeObject copy = caches.get(ControllerRevision.KIND, vm.sibling(name))
                    .map(revision -> new TypeObject(revision.data()))
                    .orElseThrow(() -> notFound(
                            role,
                            "ControllerRevision " + name + ", which holds the VM's " + role + ", does not exist"));
            if (!copy.isReadable()) {
                throw notFound(
                        role,
                        "ControllerRevision " + name + " holds the VM's " + role
                                + " in an API version older than v1beta1. Name another " + role
                                + ", or put its settings in the template");
            }
            return copy;
        };
    }

    /** Returns the spec with each copy named in its matcher, as a start revision holds it. */
    public static VmSpec pinnedSpec(VirtualMachine vm) {
        VmSpec spec = vm.spec();
        for (TypeRole role : TypeRole.values()) {
            Optional<String> revision = role.revisionOf(vm.spec(), vm.status());
            spec = revision.isPresent() ? role.withRevisionName(spec, revision.get()) : spec;
        }
        return spec;
    }

    /**
     * Takes any copy that is lacking, or writes the types into the template if the cluster's policy says so. Returns
     * the VM as it is stored afterwards.
     *
     * @throws BlockedException if a type does not exist
     */
    public static VirtualMachine pin(VirtualMachine vm, ClusterConfig config, Context<VirtualMachine> context) {
        String policy = config.settings().instancetype().referencePolicy();
        List<TypeRole> used = Stream.of(TypeRole.values())
                .filter(role -> role.matcherIn(vm.spec()).isPresent())
                .toList();
        boolean hasCopies = used.stream()
                .anyMatch(role -> role.revisionOf(vm.spec(), vm.status()).isPresent());
        if (!used.isEmpty() && (policy.equals("expandAll") || (policy.equals("expand") && !hasCopies))) {
            return expand(vm, config, context);
        }
        // Only without a VMI: a running guest's start revision names the copies that it began with.
        if (context.get(VirtualMachineInstance.KIND.raw(), context.key()).isEmpty()) {
            context.owned(ControllerRevision.KIND).stream()
                    .filter(TypeObject::isCopy)
                    .filter(copy ->
                            policy.equals("expandAll") || !(TypeObject.hasCurrentVersion(copy) || uses(vm, copy)))
                    .forEach(copy -> context.delete(ControllerRevision.KIND, copy));
        }
        VmStatus status = vm.status();
        for (TypeRole role : TypeRole.values()) {
            Matcher matcher = role.matcherIn(vm.spec()).orElse(null);
            status = matcher == null
                    ? role.withoutReference(status)
                    : role.withReference(
                            status,
                            matcher,
                            role.revisionOf(vm.spec(), vm.status())
                                    .map(name -> upgraded(role, matcher, name, vm, context))
                                    .orElseGet(() -> copy(role, matcher, live(role, matcher, context), vm, context)));
        }
        VmStatus pinned = status;
        return pinned.equals(vm.status()) ? vm : context.update(stored -> stored.editStatus(unused -> pinned));
    }

    private static boolean uses(VirtualMachine vm, ControllerRevision copy) {
        return Stream.of(TypeRole.values())
                .flatMap(role -> role.revisionOf(vm.spec(), vm.status()).stream())
                .anyMatch(copy.metadata().name()::equals);
    }

    /** Replaces a copy from before KubeVirt labelled their versions, unless the VM's author has named it. */
    private static String upgraded(
            TypeRole role, Matcher matcher, String name, VirtualMachine vm, Context<VirtualMachine> context) {
        return context.get(ControllerRevision.KIND, context.key().sibling(name))
                .filter(old -> matcher.revisionName().isEmpty() && !TypeObject.hasCurrentVersion(old))
                .map(old -> new TypeObject(old.data()))
                .filter(type -> type.isReadable() && role.kindOf(matcher).isPresent())
                .map(type -> copy(role, matcher, type, vm, context))
                .orElse(name);
    }

    private static String copy(
            TypeRole role, Matcher matcher, TypeObject type, VirtualMachine vm, Context<VirtualMachine> context) {
        ControllerRevision revision =
                type.copyFor(vm.metadata(), role.kindOf(matcher).orElseThrow());
        String name = revision.metadata().name();
        Optional<ControllerRevision> taken =
                context.get(ControllerRevision.KIND, context.key().sibling(name));
        if (taken.filter(other -> !type.hasSpecOf(new TypeObject(other.data()))).isPresent()) {
            throw notFound(
                    role,
                    KnownPhrases.UNEXPECTED_REVISION + ": " + name + " is not a copy of " + role + " " + matcher.name()
                            + ". Delete it");
        }
        // One from a backup has no owner. That of an earlier VM of this name has one, and is about to be collected.
        return taken.filter(other -> other.metadata().owners().isEmpty()
                                && !other.metadata().isDeleting())
                        .isPresent()
                ? name
                : context.create(ControllerRevision.KIND, revision).metadata().name();
    }

    /** Read from the server, since a cache could hand the VM an older generation than its author has just written. */
    private static TypeObject live(TypeRole role, Matcher matcher, Context<?> context) {
        if (matcher.name().isEmpty()) {
            throw notFound(
                    role, "spec." + role + " has no name. virt-api resolves inferFromVolume when a VM is stored");
        }
        Kind<TypeObject> kind = role.kindOf(matcher)
                .orElseThrow(() -> notFound(
                        role, "spec." + role + ".kind is " + matcher.kind() + ", which is no kind of " + role));
        ObjectKey key =
                kind.resource().namespaced() ? context.key().sibling(matcher.name()) : ObjectKey.named(matcher.name());
        return context.client()
                .get(kind, key)
                .orElseThrow(() -> notFound(role, kind.resource().kind() + " " + key + " does not exist"));
    }

    private static VirtualMachine expand(VirtualMachine vm, ClusterConfig config, Context<VirtualMachine> context) {
        EffectiveSpec.Types copies = of(vm.spec(), vm.status(), context.key(), context);
        VmiTemplate template = EffectiveSpec.expand(
                vm.spec().template(),
                vm.spec(),
                config,
                (role, matcher) -> role.revisionOf(vm.spec(), vm.status()).isPresent()
                        ? copies.find(role, matcher)
                        : live(role, matcher, context));
        VmSpec spec = TypeRole.PREFERENCE
                .withoutMatcher(TypeRole.INSTANCETYPE.withoutMatcher(vm.spec()))
                .withTemplate(template);
        return context.update(stored -> new VirtualMachine(stored.metadata(), spec, stored.status()));
    }

    private static BlockedException notFound(TypeRole role, String message) {
        return Blocked.of(role.notFoundReason(), message).retried().exception();
    }
}
