package io.windlass.sandbox;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;

/** One declaration as a line of text that is the same under every JDK, which the compiler's own is not. */
final class Signature {
    private static final List<Modifier> TELLING =
            List.of(Modifier.ABSTRACT, Modifier.DEFAULT, Modifier.STATIC, Modifier.SEALED, Modifier.FINAL);

    private final List<Element> mentioned = new ArrayList<>();
    private final String text;

    Signature(Element element) {
        if (element instanceof TypeElement type) {
            text = ofType(type);
        } else if (element instanceof ExecutableElement method) {
            text = ofMethod(method);
        } else {
            boolean isConstant = element.getKind() == ElementKind.ENUM_CONSTANT;
            text = element.getSimpleName() + (isConstant ? "" : ": " + modifiers(element) + name(element.asType()));
        }
    }

    String text() {
        return text;
    }

    /** Returns the types that it names. */
    List<Element> mentioned() {
        return mentioned;
    }

    private String ofType(TypeElement type) {
        String kind =
                switch (type.getKind()) {
                    case RECORD -> "record ";
                    case ENUM -> "enum ";
                    case ANNOTATION_TYPE -> "@interface ";
                    case INTERFACE ->
                        type.getModifiers().contains(Modifier.SEALED) ? "sealed interface " : "interface ";
                    default -> modifiers(type) + "class ";
                };
        List<TypeMirror> parents = new ArrayList<>(type.getInterfaces());
        if (type.getKind() == ElementKind.CLASS && !isObject(type.getSuperclass())) {
            parents.add(0, type.getSuperclass());
        }
        return kind
                + type.getQualifiedName()
                + variables(type)
                + list("(", type.getRecordComponents(), part -> name(part.asType()) + " " + part.getSimpleName(), ")")
                + list(" is ", parents, this::name, "");
    }

    private String ofMethod(ExecutableElement method) {
        String parameters = list("", method.getParameters(), parameter -> name(parameter.asType()), "");
        String call = "(" + (method.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")";
        String thrown = list(" throws ", method.getThrownTypes(), this::name, "");
        return method.getKind() == ElementKind.CONSTRUCTOR
                ? "new" + call + thrown
                : method.getSimpleName() + variables(method) + call + ": " + modifiers(method)
                        + name(method.getReturnType()) + thrown;
    }

    private String variables(Parameterizable generic) {
        return list("<", generic.getTypeParameters(), this::variable, ">");
    }

    private String variable(TypeParameterElement variable) {
        var bounds =
                variable.getBounds().stream().filter(bound -> !isObject(bound)).toList();
        return variable.getSimpleName() + list(" extends ", bounds, this::name, "");
    }

    private String name(TypeMirror type) {
        boolean isNullable = type.getAnnotationMirrors().stream()
                .anyMatch(mark ->
                        mark.getAnnotationType().asElement().getSimpleName().contentEquals("Nullable"));
        return (isNullable ? "@Nullable " : "") + plainName(type);
    }

    private String plainName(TypeMirror type) {
        if (type instanceof DeclaredType declared) {
            mentioned.add(declared.asElement());
            String name =
                    ((TypeElement) declared.asElement()).getQualifiedName().toString();
            return name.replaceFirst(
                            "^(java|io\\.windlass|io\\.kubernetes\\.client\\.openapi\\.models)(\\.[a-z]+)*\\.", "")
                    + list("<", declared.getTypeArguments(), this::name, ">");
        }
        if (type instanceof ArrayType array) {
            return name(array.getComponentType()) + "[]";
        }
        if (type instanceof WildcardType wildcard) {
            return "?"
                    + (wildcard.getExtendsBound() == null ? "" : " extends " + name(wildcard.getExtendsBound()))
                    + (wildcard.getSuperBound() == null ? "" : " super " + name(wildcard.getSuperBound()));
        }
        return type instanceof TypeVariable variable
                ? variable.asElement().getSimpleName().toString()
                : type.toString();
    }

    private static boolean isObject(TypeMirror type) {
        return type.toString().equals("java.lang.Object");
    }

    private static String modifiers(Element element) {
        return TELLING.stream()
                .filter(element.getModifiers()::contains)
                .map(modifier -> modifier + " ")
                .collect(Collectors.joining());
    }

    private static <E> String list(String open, List<E> items, Function<E, String> text, String close) {
        return items.isEmpty() ? "" : items.stream().map(text).collect(Collectors.joining(", ", open, close));
    }
}
