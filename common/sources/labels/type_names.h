/* Kokkos names a kernel that has no label after the mangled type of its functor, with a slash and
 * that of its tag if it has one. */
#ifndef MPIPROF_SOURCES_LABELS_TYPE_NAMES_H
#define MPIPROF_SOURCES_LABELS_TYPE_NAMES_H

#include "common/base/compiler.h"

#include <stddef.h>

typedef char *type_demangler(const char *mangled, char *buffer, size_t *size, int *status);

/* Gives the program's __cxa_demangle, or NULL. Until then no name is spelled. */
void type_names_use(type_demangler *demangler) CORE_SYMBOL(type_names_use);

/* "Z4mainEUliE_" becomes "main::{lambda#1}". Returns memory for the caller to free, or NULL if the
 * text is no such name. Needs a large stack. */
char *type_name_spell(const char *text, size_t length);

#endif
