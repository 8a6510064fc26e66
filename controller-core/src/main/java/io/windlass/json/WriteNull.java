package io.windlass.json;

import io.windlass.stability.Experimental;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Writes this field as JSON's null when it is unset, instead of leaving it out. Go encodes a zero time that way, and a
 * Go program that guards its patch with a test of the old value fails if the field is missing.
 */
@Experimental
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface WriteNull {}
