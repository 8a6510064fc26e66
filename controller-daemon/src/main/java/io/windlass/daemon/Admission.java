package io.windlass.daemon;

import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Speaks {@code AdmissionReview} for one webhook. */
record Admission(Webhook webhook) implements Function<Port.Call, Port.Reply> {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

    @Override
    public Port.Reply apply(Port.Call call) {
        JsonObject request;
        try {
            request = JsonObject.parse(call.body()).object("request");
        } catch (JsonException e) {
            return Port.Reply.text(400, "the body is not an AdmissionReview: " + e.getMessage());
        }
        if (request.string("uid").isEmpty()) {
            return Port.Reply.text(400, "the body is not an AdmissionReview: it has no request.uid");
        }
        JsonObject response = judge(request).with("uid", request.string("uid"));
        return Port.Reply.json(
                200,
                JsonObject.EMPTY
                        .with("apiVersion", "admission.k8s.io/v1")
                        .with("kind", "AdmissionReview")
                        .with("response", response));
    }

    private JsonObject judge(JsonObject request) {
        var review = new Webhook.Review(
                request.string("operation"), request.object("object"), request.object("oldObject"), request);
        try {
            return webhook.objection(review)
                    .map(why -> denial(400, why))
                    .orElse(JsonObject.EMPTY.with("allowed", true));
        } catch (RuntimeException e) {
            LOG.warn(
                    "Denying a request that could not be judged: {}",
                    Failures.describe(e),
                    Failures.isForeseen(e) ? null : e);
            return denial(500, "the request could not be judged: " + Failures.describe(e));
        }
    }

    private static JsonObject denial(int code, String message) {
        return JsonObject.EMPTY
                .with("allowed", false)
                .with("status", JsonObject.EMPTY.with("code", code).with("message", message));
    }
}
