package io.windlass.kubevirt.api;

import static java.util.Objects.requireNonNullElse;

import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import java.util.function.UnaryOperator;

/** A guest that outlasts its runs. While it runs it has one instance, of its own name. */
public record VirtualMachine(Metadata metadata, MachineSpec spec, MachineStatus status) {
    public static final Kind<VirtualMachine> KIND =
            Kind.of("kubevirt.io/v1", "VirtualMachine", "virtualmachines", VirtualMachine.class);

    /** A part that is absent reads as empty. */
    public VirtualMachine {
        metadata = requireNonNullElse(metadata, Metadata.EMPTY);
        spec = requireNonNullElse(spec, new MachineSpec(JsonObject.EMPTY));
        status = requireNonNullElse(status, MachineStatus.EMPTY);
    }

    /** Returns a copy with its metadata changed. */
    public VirtualMachine editMetadata(UnaryOperator<Metadata> edit) {
        return new VirtualMachine(edit.apply(metadata), spec, status);
    }

    /** Returns a copy with its spec changed. */
    public VirtualMachine editSpec(UnaryOperator<MachineSpec> edit) {
        return new VirtualMachine(metadata, edit.apply(spec), status);
    }

    /** Returns a copy with its status changed. */
    public VirtualMachine editStatus(UnaryOperator<MachineStatus> edit) {
        return new VirtualMachine(metadata, spec, edit.apply(status));
    }
}
