/* The exported MPI symbols. bind.c decides where each jumps.
 *
 * None has a default version, which hides it from the linker but not from the loader. So a program
 * links as it would without us: it keeps the MPI's shared libraries, or gets a static MPI whole. */
#include "common/entry/jump_table.h"

	.text

	.macro stub name
	.balign 16
	versioned_function \name, MPIPROF_1
	stub_jump stub_targets
	versioned_size \name, MPIPROF_1
	.endm

	.cfi_startproc
#define MPI_SYMBOL(name, function, entry) stub name
#include "generated/mpi_symbols.def"
	.cfi_endproc

	jump_table stub_targets, stub_bind

	.section .note.GNU-stack, "", @progbits
