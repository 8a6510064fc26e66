package io.windlass.virt.migration;

import io.windlass.kubevirt.api.InstanceMigration;
import io.windlass.kubevirt.api.MigrationNames;
import io.windlass.kubevirt.api.VirtCondition;
import java.time.Instant;

/** What a pending migration has stored of its slot. {@link Slots} says why there are two stages. */
enum Ticket {
    NONE,
    /** It counts towards the limits, but no pod may be made for it. It can be taken back. */
    CLAIMED,
    /** A pod may be made for it, or be on its way to the server. */
    GRANTED;

    static Ticket of(InstanceMigration migration) {
        return migration
                .status()
                .condition(MigrationNames.ADMITTED)
                .map(condition -> condition.isTrue() ? GRANTED : CLAIMED)
                .orElse(NONE);
    }

    InstanceMigration.Status storeIn(InstanceMigration.Status status, Instant now) {
        return switch (this) {
            case NONE -> status.withoutCondition(MigrationNames.ADMITTED);
            case CLAIMED ->
                status.withCondition(VirtCondition.of(MigrationNames.ADMITTED, false, "SlotClaimed", ""), now);
            case GRANTED ->
                status.withCondition(VirtCondition.of(MigrationNames.ADMITTED, true, "SlotGranted", ""), now);
        };
    }
}
