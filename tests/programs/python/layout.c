/* Holds the table of offsets to the headers of the Python that this is compiled for. The linter
 * compiles it with none. */
#if __has_include(<Python.h>)
#define Py_BUILD_CORE
#include <Python.h>

#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION == 10
#include <frameobject.h>
#elif PY_MINOR_VERSION < 14
#include <internal/pycore_frame.h>
#else
#include <internal/pycore_interpframe.h>
#endif

#include "common/sources/python/layout.c"

#include <dlfcn.h>
#include <stddef.h>

#define SAME(ours, theirs)                                                                         \
    if ((size_t)(ours) != (size_t)(theirs))                                                        \
    printf("%s is %zu, and not %zu\n", #ours, (size_t)(ours), (size_t)(theirs))
#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

static unsigned state_of(PyASCIIObject string)
{
    return ((unsigned char *)&string)[STRING_STATE];
}

static void check_objects(struct python_layout layout)
{
    SAME(OBJECT_TYPE, offsetof(PyObject, ob_type));
    SAME(OBJECT_LENGTH, offsetof(PyVarObject, ob_size));
    SAME(OBJECT_LENGTH, offsetof(PyASCIIObject, length));
    SAME(OBJECT_HASH, offsetof(PyASCIIObject, hash));
    SAME(OBJECT_HASH, offsetof(PyBytesObject, ob_shash));
    SAME(BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(TYPE_NAME, offsetof(PyTypeObject, tp_name));
    SAME(STRING_WIDTH_MASK << STRING_WIDTH_SHIFT, state_of((PyASCIIObject){.state.kind = 7}));
    SAME(STRING_IS_COMPACT, state_of((PyASCIIObject){.state.compact = 1}));
    SAME(STRING_IS_ASCII, state_of((PyASCIIObject){.state.ascii = 1}));
    SAME(layout.ascii_data, sizeof(PyASCIIObject));
    SAME(layout.compact_data, sizeof(PyCompactUnicodeObject));
    SAME(layout.compact_data, offsetof(PyUnicodeObject, data));
    SAME(layout.code_file, offsetof(PyCodeObject, co_filename));
    SAME(layout.code_first_line, offsetof(PyCodeObject, co_firstlineno));
    SAME(layout.code_line_table, offsetof(PyCodeObject, co_linetable));
    SAME(THREAD_NEXT, offsetof(PyThreadState, next));
    SAME(layout.thread_id, offsetof(PyThreadState, thread_id));
    SAME(layout.thread_id <= LARGEST_OFFSET && layout.code_line_table <= LARGEST_OFFSET, true);
}

static void check_frames(struct python_layout layout)
{
#if PY_MINOR_VERSION == 10
    SAME(layout.interpreter_threads, offsetof(PyInterpreterState, tstate_head));
    SAME(layout.thread_frame, offsetof(PyThreadState, frame));
    SAME(layout.thread_c_frame, offsetof(PyThreadState, cframe));
    SAME(layout.c_frame_previous, offsetof(CFrame, previous));
    SAME(layout.frame_previous, offsetof(PyFrameObject, f_back));
    SAME(layout.frame_code, offsetof(PyFrameObject, f_code));
    SAME(layout.frame_instruction, offsetof(PyFrameObject, f_lasti));
    SAME(layout.frame_bytes, END_OF(PyFrameObject, f_lasti));
    SAME(layout.code_name, offsetof(PyCodeObject, co_name));
#else
    SAME(layout.interpreter_threads, offsetof(PyInterpreterState, threads.head));
    SAME(layout.frame_previous, offsetof(_PyInterpreterFrame, previous));
    SAME(layout.code_name, offsetof(PyCodeObject, co_qualname));
    SAME(layout.code_bytecode, offsetof(PyCodeObject, co_code_adaptive));
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    SAME(layout.thread_c_frame, offsetof(PyThreadState, cframe));
    SAME(layout.c_frame_previous, offsetof(_PyCFrame, previous));
    SAME(layout.c_frame_frame, offsetof(_PyCFrame, current_frame));
    SAME(layout.frame_code, offsetof(_PyInterpreterFrame, f_code));
    SAME(layout.frame_instruction, offsetof(_PyInterpreterFrame, prev_instr));
#elif PY_MINOR_VERSION >= 13
    SAME(layout.thread_frame, offsetof(PyThreadState, current_frame));
    SAME(layout.frame_code, offsetof(_PyInterpreterFrame, f_executable));
    SAME(layout.frame_instruction, offsetof(_PyInterpreterFrame, instr_ptr));
#endif
#if PY_MINOR_VERSION == 11
    SAME(layout.frame_entry, offsetof(_PyInterpreterFrame, is_entry));
    SAME(layout.frame_bytes, END_OF(_PyInterpreterFrame, is_entry));
#elif PY_MINOR_VERSION >= 12
    SAME(layout.frame_entry, offsetof(_PyInterpreterFrame, owner));
    SAME(layout.frame_bytes, END_OF(_PyInterpreterFrame, owner));
    SAME(FIRST_NATIVE_OWNER, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#endif
}

/* The argument is the interpreter's library, for the offsets that it publishes. */
int main(int argc, char **argv)
{
    struct python_layout layout;
    void *library = argc > 1 ? dlopen(argv[1], RTLD_LAZY) : NULL;
    if (!library || !python_layout_of(PY_MINOR_VERSION, dlsym(library, "_PyRuntime"), &layout))
        return 1;
    check_objects(layout);
    check_frames(layout);
    printf("checked 3.%d\n", PY_MINOR_VERSION);
    return 0;
}
#endif
