/* What each statement of a Fortran file is, as far as the search for a lost line needs to know. */
#ifndef MPIPROF_REPORT_SYMBOLS_FORTRAN_STATEMENTS_H
#define MPIPROF_REPORT_SYMBOLS_FORTRAN_STATEMENTS_H

#include "report/symbols/fortran_source.h"

enum statement_kind {
    STATEMENT_PLAIN,
    STATEMENT_OPAQUE,   /* a macro, an include or a renamed call: it may call anything */
    STATEMENT_OPENS,    /* a construct */
    STATEMENT_CLOSES,   /* one */
    STATEMENT_ELSE,     /* or "else if" */
    STATEMENT_CONTROL,  /* any other that shapes the flow: case, a directive, ... */
    STATEMENT_BOUNDARY, /* ends the body of a procedure */
};

struct statement_facts {
    enum statement_kind kind;
    const char *callee; /* of a call statement, with the rest of the text; otherwise NULL */
    size_t callee_length;
    bool conditional; /* the action of a one-line "if" */
    bool ends_block;  /* the last of a construct or of one of its branches */
    bool has_rows;    /* for the user of the facts to fill in */
};

struct fortran_file {
    struct fortran_source source;
    struct statement_facts *facts; /* one for each statement */
    bool only_mpif_h;              /* it includes that, and uses no MPI module */
};

/* The file has no statements if memory runs out. */
struct fortran_file fortran_classify(struct fortran_source source, struct arena *arena);

/* Whether a call statement has an argument that is evidently no variable. */
bool passes_a_constant(const struct statement_facts *call);

#endif
