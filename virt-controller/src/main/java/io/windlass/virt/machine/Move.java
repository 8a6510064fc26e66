package io.windlass.virt.machine;

import io.windlass.kubevirt.api.InstancePhase;
import io.windlass.kubevirt.api.VirtualMachineInstance;
import java.util.Optional;

/** What a machine's run strategy and requests call for. */
enum Move {
    STAY,
    START,
    /** A start is due, but the last ones failed too recently. */
    BACK_OFF,
    STOP,
    /** A halted machine is asked to start paused, and virt-api leaves the change of strategy to the controller. */
    SWITCH_ON;

    static Move decide(Observation seen) {
        VirtualMachineInstance instance = seen.instance().orElse(null);
        if (instance == null) {
            return seen.machine().metadata().isDeleting() ? STAY : withoutInstance(seen);
        }
        boolean unwanted = seen.machine().metadata().isDeleting() || isUnwanted(instance, seen);
        return unwanted && !instance.metadata().isDeleting() ? STOP : STAY;
    }

    private static Move withoutInstance(Observation seen) {
        boolean asked = Requests.start(seen).isPresent();
        Move afterBackoff = StartFailures.wait(seen).isZero() ? START : BACK_OFF;
        return switch (seen.strategy()) {
            case ALWAYS -> afterBackoff;
            case RERUN_ON_FAILURE -> asked || isNewlySwitchedOn(seen) ? afterBackoff : STAY;
            case MANUAL -> asked ? START : STAY;
            case ONCE -> START;
            case HALTED -> asked ? SWITCH_ON : STAY;
            case WAIT_AS_RECEIVER -> STAY;
        };
    }

    private static boolean isUnwanted(VirtualMachineInstance instance, Observation seen) {
        boolean asked = Requests.asksToStop(seen);
        return switch (seen.strategy()) {
            case ALWAYS -> asked || instance.isFinal();
            case RERUN_ON_FAILURE ->
                asked
                        || seen.instanceIs(InstancePhase.SUCCEEDED)
                        || (seen.instanceIs(InstancePhase.FAILED)
                                && Requests.start(seen).isPresent());
            case MANUAL -> asked;
            case HALTED -> true;
            case ONCE, WAIT_AS_RECEIVER -> false;
        };
    }

    /** The status takes the strategy's name only once that has had its first start. */
    private static boolean isNewlySwitchedOn(Observation seen) {
        return !seen.machine().status().runStrategy().equals(Optional.of(seen.strategy()))
                && !Requests.endsInStop(seen);
    }

    boolean wantsInstance() {
        return this == START || this == BACK_OFF;
    }
}
