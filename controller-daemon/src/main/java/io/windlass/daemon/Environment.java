package io.windlass.daemon;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Gives a picocli option environment variables of its own, besides the {@code WINDLASS_} one that each has. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Environment {
    /** The variables' names. The first that is set and not empty counts. */
    String[] value();
}
