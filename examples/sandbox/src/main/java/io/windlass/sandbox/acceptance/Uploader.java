package io.windlass.sandbox.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kubernetes.client.openapi.ApiClient;
import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiConfig;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Sends an image as {@code virtctl image-upload} does. It is the only request that does not go to the API server. */
record Uploader(Trial trial) {
    private static final Kind<JsonObject> TOKEN_REQUEST =
            Kind.of("upload.cdi.kubevirt.io/v1beta1", "UploadTokenRequest", "uploadtokenrequests", JsonObject.class);

    void send(ObjectKey claim, byte[] image) {
        JsonObject config =
                trial.read(CdiConfig.KIND.raw(), ObjectKey.named("config")).object("status");
        HttpUrl url = url(config);
        okhttp3.Request request = new okhttp3.Request.Builder()
                .url(url)
                .header("Authorization", "Bearer " + token(claim))
                .post(RequestBody.create(image))
                .build();
        OkHttpClient http = http(config);
        try (Response response = http.newCall(request).execute()) {
            StepFailure.unless(
                    response.isSuccessful(),
                    "the upload proxy answered " + response.code() + ": "
                            + response.peekBody(300).string());
        } catch (IOException e) {
            throw new StepFailure(
                    "cannot upload to " + url + ": " + e.getMessage() + "; see --upload-proxy and --insecure-upload",
                    e);
        } finally {
            http.connectionPool().evictAll();
        }
    }

    private HttpUrl url(JsonObject config) {
        String given = trial.options().uploadProxy;
        String address = given.isEmpty() ? config.string("uploadProxyURL") : given;
        HttpUrl base = HttpUrl.parse(address.contains("://") ? address : "https://" + address);
        if (base == null) {
            throw new StepFailure(
                    "the upload proxy's address is " + Json.of(address) + ": name it with --upload-proxy");
        }
        return base.newBuilder().addPathSegments("v1beta1/upload").build();
    }

    private String token(ObjectKey claim) {
        JsonObject request = JsonObject.EMPTY
                .with(
                        "metadata",
                        Metadata.named(claim.namespace(), claim.name()).json())
                .edit("spec", spec -> spec.with("pvcName", claim.name()));
        return trial.client().create(TOKEN_REQUEST, request).object("status").string("token");
    }

    private OkHttpClient http(JsonObject config) {
        ObjectKey bundle = ObjectKey.of(trial.options().cdiNamespace, "cdi-uploadproxy-signer-bundle");
        String authorities = trial.client()
                        .get(Kinds.CONFIG_MAP.raw(), bundle)
                        .map(map -> map.object("data").string("ca-bundle.crt"))
                        .orElse("")
                + config.string("uploadProxyCA");
        ApiClient tls = new ApiClient().setVerifyingSsl(!trial.options().insecureUpload);
        if (!authorities.isBlank()) {
            tls.setSslCaCert(new ByteArrayInputStream(authorities.getBytes(UTF_8)));
        }
        return tls.getHttpClient()
                .newBuilder()
                .readTimeout(trial.options().timeout)
                .build();
    }
}
