package io.windlass.json;

import io.windlass.stability.Internal;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Promises that the constructors of a package's records depend only on their arguments, and make nothing mutable. The
 * codec may then give the record that it last made of an equal tree, unless one of its components is of a mutable type.
 */
@Internal
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PACKAGE)
public @interface Reusable {}
