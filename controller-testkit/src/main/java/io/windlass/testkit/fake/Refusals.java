package io.windlass.testkit.fake;

import io.windlass.client.ApiException;
import io.windlass.client.Request;
import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;

/** The failures that an API server answers with. Where clients match on a message, it is the real server's. */
final class Refusals {
    private Refusals() {}

    static ApiException of(Request request, int code, String reason, String message) {
        return ApiException.of(request, status(code, reason, message));
    }

    private static JsonObject status(int code, String reason, String message) {
        return JsonObject.EMPTY
                .with("apiVersion", "v1")
                .with("kind", "Status")
                .with("status", "Failure")
                .with("code", code)
                .with("reason", reason)
                .with("message", message);
    }

    static ApiException badRequest(Request request, String message) {
        return of(request, 400, "BadRequest", message);
    }

    static ApiException forbidden(Request request, String message) {
        return of(request, 403, "Forbidden", subject(request) + " is forbidden: " + message);
    }

    static ApiException notFound(Request request) {
        return of(request, 404, "NotFound", subject(request) + " not found");
    }

    static ApiException noSuchResource(Request request) {
        return of(request, 404, "NotFound", "the server could not find the requested resource");
    }

    static ApiException alreadyExists(Request request) {
        return of(request, 409, "AlreadyExists", subject(request) + " already exists");
    }

    static ApiException conflict(Request request, String message) {
        return of(request, 409, "Conflict", "Operation cannot be fulfilled on " + subject(request) + ": " + message);
    }

    static ApiException expired(Request request, String message) {
        return of(request, 410, "Expired", message);
    }

    static ApiException invalid(Request request, String field, String problem) {
        JsonArray causes = JsonArray.of(JsonObject.EMPTY.with("field", field).with("message", problem));
        JsonObject status = status(422, "Invalid", subject(request) + " is invalid: " + field + ": " + problem);
        return ApiException.of(request, status.edit("details", details -> details.with("causes", causes)));
    }

    static ApiException patchMissed(Request request) {
        return of(request, 422, "Invalid", "the server rejected our request due to an error in our request");
    }

    private static String subject(Request request) {
        return request.type() + " " + Json.of(request.key().name());
    }
}
