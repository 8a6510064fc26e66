package io.windlass.cdi;

import io.windlass.cdi.claim.ClaimSupport;
import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.volume.VolumeSupport;
import io.windlass.daemon.check.Finding;
import io.windlass.daemon.check.Survey;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiFinalizers;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.support.Refusal;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What the {@code check} command looks for: work that only upstream's controller does or finishes. */
final class Takeover {
    private static final String GROUP = "cdi.kubevirt.io/v1beta1";
    private static final List<String> UPSTREAM_FINALIZERS = List.of(
            CdiFinalizers.CLONE_POPULATOR,
            CdiFinalizers.DATA_VOLUME,
            CdiFinalizers.OBJECT_TRANSFER,
            CdiFinalizers.IMAGE_STREAM);

    private Takeover() {}

    static void inspect(Survey survey) {
        survey.inspect(DataVolume.KIND.raw(), volume -> {
            boolean done = DataVolume.KIND.decode(volume).phase() == DataVolume.Phase.SUCCEEDED;
            return findings(volume, done ? List.of() : VolumeSupport.FIELDS.refusals(volume));
        });
        survey.inspect(Claim.KIND, claim -> findings(claim.json(), ClaimSupport.refusals(claim)));
        refuse(survey, kind(GROUP, "DataImportCron", "dataimportcrons"), "scheduled imports");
        refuse(survey, kind(GROUP, "ObjectTransfer", "objecttransfers").clusterScoped(), "moves between namespaces");
        for (String kind : List.of("VolumeImportSource", "VolumeUploadSource", "VolumeCloneSource")) {
            refuse(survey, kind(GROUP, kind, kind.toLowerCase(Locale.ROOT) + "s"), "volume populators");
        }
        for (String kind : List.of("OvirtVolumePopulator", "OpenstackVolumePopulator")) {
            refuse(survey, kind("forklift." + GROUP, kind, kind.toLowerCase(Locale.ROOT) + "s"), "volume populators");
        }
    }

    private static void refuse(Survey survey, Kind<JsonObject> kind, String feature) {
        survey.inspect(kind, object -> findings(object, List.of(new Refusal("kind", feature))));
    }

    private static List<Finding> findings(JsonObject object, List<Refusal> refusals) {
        return Stream.concat(
                        refusals.stream()
                                .map(refusal ->
                                        new Finding(refusal.field(), "not supported (" + refusal.feature() + ")")),
                        Metadata.of(object).finalizers().stream()
                                .filter(UPSTREAM_FINALIZERS::contains)
                                .map(name -> new Finding(
                                        "metadata.finalizers", "only upstream's controller removes " + name)))
                .toList();
    }

    private static Kind<JsonObject> kind(String apiVersion, String kind, String plural) {
        return Kind.of(apiVersion, kind, plural, JsonObject.class);
    }
}
