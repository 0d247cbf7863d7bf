#include "common/profile/registry.h"
#include "report/analysis/owners/owners.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <stdio.h>

/* A program, and one other function that it ran. */
struct layout {
    const char *program, *main_file;
    const char *module; /* NULL for the program */
    const char *file, *function;
    bool is_own;
    const char *own_code, *library_code, *package_prefix;
};

static void add_function(struct profile *profile, const char *module, int64_t offset,
                         const char *function, const char *file)
{
    profile_add(profile, ROWS_LOCATIONS,
                &(struct location_row){module, offset, function, file, .line = file ? 1 : UNKNOWN});
}

static char unmatched[UNMATCHED_BYTES];

static bool is_as_expected(struct layout layout)
{
    struct profile profile;
    struct arena arena = {0};
    const char *module = layout.module ? layout.module : layout.program;
    profile_init(&profile);
    profile_add(&profile, ROWS_JOB,
                &(struct job_row){1, "exit", .own_code = layout.own_code,
                                  .library_code = layout.library_code});
    profile_add(&profile, ROWS_MODULES, &(struct module_row){layout.program, layout.program, NULL});
    profile_add(&profile, ROWS_MODULES,
                &(struct module_row){module, module, layout.package_prefix});
    add_function(&profile, layout.program, 1, "main", layout.main_file);
    add_function(&profile, module, 2, layout.function, layout.file);
    profile_normalize(&profile);
    struct owners owners = owners_decide(&profile, &arena);
    bool is_own = owners_origin_of(&owners, string_pool_intern(&profile.strings, module),
                                   layout.file, layout.function) == ORIGIN_OWN;
    code_lists_describe_unmatched(&owners.lists, &profile, unmatched);
    arena_release(&arena);
    profile_release(&profile);
    if (is_own != layout.is_own)
        printf("\nwrong owner of %s in %s\n", layout.file ? layout.file : layout.function, module);
    return is_own == layout.is_own;
}

#define APP "/home/ann/flow/build/flow", "/home/ann/flow/src/main.c"
#define SCRIPT "/home/ann/flow/run.py", NULL
#define PACKAGES "/home/ann/flow/venv/lib/python3.12/site-packages/"
#define SPACK "/sw/spack/opt/spack/linux-zen3/gcc-12.2.0/"
#define OWN .is_own = true
#define LIBRARY .is_own = false
#define CHECK(...) CU_ASSERT(is_as_expected((struct layout){__VA_ARGS__}))

TEST(installed_libraries_are_not_the_users_with_or_without_lines)
{
    CHECK(APP, "/usr/lib/x86_64-linux-gnu/libmesh.so.3", NULL, "f", LIBRARY);
    CHECK(APP, "/usr/lib/x86_64-linux-gnu/hdf5/libmesh.so", "./src/mesh.c", "f", LIBRARY);
    CHECK(APP, "/usr/local/lib/libmesh.so", "/home/ann/mesh/mesh.c", "f", LIBRARY);
    CHECK(APP, "/apps/mesh/2.1/lib64/libmesh.so", "/home/ann/flow/src/mesh.c", "f", LIBRARY);
    CHECK(APP, "/home/ann/sw/lib/libmesh.so", "/home/ann/mesh/mesh.c", "f", LIBRARY);
    CHECK(APP, SPACK "mesh-develop-abcdef/lib/libmesh.so", "/tmp/stage/mesh.c", "f", LIBRARY);
    CHECK(APP, "/home/ann/miniforge3/envs/a/lib/libmesh.so", "mesh.c", "f", LIBRARY);
    CHECK(APP, "/home/ann/flow/build/lib/libmesh.so", "mesh.c", "f", LIBRARY,
          .package_prefix = "/home/ann/flow/build");
    CHECK(APP, "/home/ann/petsc/arch-build/lib/libpetsc.so", "/home/ann/petsc/a.c", "f", LIBRARY);
}

TEST(a_programs_own_shared_libraries_are_the_users)
{
    CHECK(APP, "/home/ann/flow/build/libmesh.so", "mesh.c", "f", OWN);
    CHECK(APP, "/home/ann/flow/build/solvers/libmesh.so", "mesh.c", "f", OWN);
    CHECK(APP, "/home/ann/flow/lib/libmesh.so", "mesh.c", "f", OWN);
    CHECK(APP, "/home/ann/flow/build/libblas_kernels.so", "mesh.c", "f", OWN);
    CHECK(APP, "/scratch/ann/install/lib/libmesh.so", "/home/ann/flow/src/mesh/a.c", "f", OWN);
    CHECK("/apps/flow/1.0/bin/flow", "/home/ann/flow/main.c", "/apps/flow/1.0/lib/libmesh.so",
          "mesh.c", "f", OWN);
    CHECK("/usr/local/bin/flow", "/home/ann/flow/main.c", "/usr/local/lib/libmesh.so",
          "/home/ann/flow/mesh.c", "f", OWN);
    CHECK("/usr/local/bin/flow", "/home/ann/flow/main.c", "/usr/local/lib/libmesh.so", "mesh.c",
          "f", LIBRARY);
}

TEST(a_shared_library_with_no_lines_yields_to_a_caller_that_has_them)
{
    CHECK(APP, "/home/ann/flow/build/libmesh.so", NULL, "f", LIBRARY);
    CHECK(SCRIPT, "/home/ann/flow/libmesh.so", NULL, "f", LIBRARY);
    CHECK(APP, "/home/ann/flow/build/libmesh.so", NULL, "f", OWN, .own_code = "mesh");
    CHECK("/home/ann/flow/flow", NULL, "/home/ann/flow/libmesh.so", NULL, "f", OWN);
}

TEST(a_packaged_program_has_all_but_the_well_known_libraries)
{
    CHECK("/usr/bin/lmp", NULL, "/usr/lib/x86_64-linux-gnu/liblammps.so.0", NULL, "f", OWN);
    CHECK("/usr/bin/lmp", "./src/main.cpp", "/usr/lib/liblammps.so.0", "./src/pair.cpp", "f", OWN);
    CHECK("/opt/conda/bin.AVX2_256/gmx", NULL, "/opt/conda/lib.AVX2_256/libgromacs.so.9", NULL, "f",
          OWN);
    CHECK(SPACK "lammps-1-abc/bin/lmp", "/tmp/ann/spack-stage/lammps/main.cpp",
          SPACK "lammps-1-abc/lib64/liblammps.so", "/tmp/ann/spack-stage/lammps/pair.cpp", "f",
          OWN);
    CHECK("/usr/bin/lmp", NULL, "/usr/lib/x86_64-linux-gnu/libfftw3.so.3", NULL, "f", LIBRARY);
    CHECK("/usr/bin/lmp", NULL, "/usr/lib/x86_64-linux-gnu/libm.so.6", NULL, "f", LIBRARY);
}

TEST(code_linked_or_included_into_the_program_goes_by_its_source)
{
    CHECK(APP, NULL, "/home/ann/flow/src/io/hdf5/writer.c", "f", OWN);
    CHECK(APP, NULL, "/home/ann/flow/include/mesh.h", "f", OWN);
    CHECK(APP, NULL, "/home/ann/flow/src/hash.h", "std::hash<Cell>::operator()", OWN);
    CHECK("/tmp/a", "/home/ann/petsc/src/ex2.c", NULL, "/home/ann/petsc/src/b/b.c", "f", OWN);
    CHECK("/tmp/a", NULL, NULL, NULL, "f", OWN);
    CHECK(APP, NULL, NULL, "f", LIBRARY);
    CHECK("/tmp/a", NULL, NULL, NULL, "std::sort<int*>", LIBRARY);
    CHECK(APP, NULL, "/usr/include/eigen3/Eigen/src/Core/Dot.h", "f", LIBRARY);
    CHECK(APP, NULL, "/home/ann/k/Kokkos_Parallel.hpp", "Kokkos::parallel_for<>", LIBRARY);
    CHECK(APP, NULL, "/home/ann/sw/mesh/2.1/include/mesh.h", "f", LIBRARY);
    CHECK(APP, NULL, "/home/ann/flow/build/_deps/mesh-src/mesh.c", "f", LIBRARY);
    CHECK(APP, NULL, "/home/ann/flow/third_party/mesh.c", "f", LIBRARY);
    CHECK(APP, NULL, "/home/ann/petsc/src/ksp/itfunc.c", "KSPSolve", LIBRARY);
    CHECK(APP, NULL, "/tmp/builder/mesh/mesh.c", "f", LIBRARY);
}

#define PYTHON(path) path, path, "f"

TEST(pythons_packages_and_generated_code_are_libraries)
{
    CHECK(SCRIPT, PYTHON("/home/ann/flow/my.solver.py"), OWN);
    CHECK(SCRIPT, "/home/ann/flow/fast.cpython-312-x86_64-linux-gnu.so", "fast.c", "f", OWN);
    CHECK(SCRIPT, PYTHON(PACKAGES "mesh/io.py"), LIBRARY);
    CHECK(SCRIPT, PACKAGES "mesh/_io.so", NULL, "f", LIBRARY);
    CHECK(SCRIPT, PYTHON("/usr/lib/python3.11/json/decoder.py"), LIBRARY);
    CHECK(SCRIPT, PYTHON("<__array_function__ internals>"), LIBRARY);
    CHECK(SCRIPT, PYTHON("<string>"), LIBRARY);
    CHECK("/usr/bin/python3.11", NULL, PYTHON("<string>"), OWN);
    CHECK("/usr/bin/python3.11", NULL, PYTHON(PACKAGES "mesh/__main__.py"), OWN);
    CHECK("/usr/bin/python3.11", NULL, PYTHON(PACKAGES "numpy/linalg.py"), LIBRARY);
}

TEST(the_users_lists_come_first_however_they_are_typed)
{
    static const char *const spellings[] = {"mesh",       " LibMesh\r\n", "libmesh_real.so",
                                            "libm*real*", "/USR/lib/",    "flow, mesh",
                                            "flow\nmesh"};
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        CHECK(APP, "/usr/lib/libmesh_real.so.3", NULL, "f", OWN, .own_code = spellings[index]);
        CU_ASSERT_STRING_EQUAL(unmatched, "");
    }
    CHECK(SCRIPT, PYTHON(PACKAGES "mesh/io.py"), OWN, .own_code = "mesh");
    CHECK(APP, NULL, "/home/ann/flow/src/my comm/a.c", "f", LIBRARY, .library_code = "src/my comm");
    CHECK(APP, NULL, "/home/ann/flow/src/comm/a.c", "f", LIBRARY, "/home/ann/flow", "comm");
    CHECK(APP, NULL, "/home/ann/flow/src/comm/a.c", "f", OWN, "comm", "/home/ann/flow");
    CHECK(APP, NULL, "/usr/include/c++/12/vector", "f", LIBRARY, .own_code = "flow");
}

TEST(an_entry_that_matches_nothing_is_named)
{
    CHECK(APP, "/usr/lib/libmesh.so", NULL, "f", LIBRARY, "mes,flow", "/home/an");
    CU_ASSERT(says(unmatched, "\"mes\" (--own-code), \"/home/an\" (--library-code) match no code"));
}
