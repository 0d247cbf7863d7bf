ACLOCAL_AMFLAGS = -I build-aux/m4

# The core links no libdw, but its unwinder takes constants from dwarf.h.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(LIBDW_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)

# The libraries stay mapped once loaded: threads and exit handlers outlive a dlclose. They are bound
# at once, since binding a call lazily takes more stack than a thread or a handler may have.
LIBRARY_LINK = -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs -Wl,-rpath,'$$ORIGIN' $(PACKED_RELOCATIONS)
PLUGIN_LINK = -module -avoid-version -Wl,-z,defs -Wl,--exclude-libs,ALL $(PACKED_RELOCATIONS)

# The tarball is checked for missing files, which needs no optimiser.
AM_DISTCHECK_CONFIGURE_FLAGS = CFLAGS=-O0

plugindir = $(libdir)/mpiprof

# Each folder's Local.am adds to these.
lib_LTLIBRARIES =
plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
bin_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES = config.h
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md docs build-aux/setup.sh build-aux/spack_repo examples

include include/Local.am
include common/Local.am
include libompprof/Local.am
include libmpiprof-heap/Local.am
include libmpiprof/Local.am
include libmpiprof-dummy/Local.am
include report/Local.am
include report/trace/Local.am
include cli/Local.am
include report/annotate/Local.am
include report/compare/Local.am
include report/export/Local.am
include report/html/Local.am
include report/list/Local.am
include share/Local.am
include tests/Local.am
include bench/Local.am

# libtool relinks each plug-in against the installed core, so a parallel install needs an order.
# Naming the target through a variable keeps automake's own rule for it.
install_plugins = install-pluginLTLIBRARIES
$(install_plugins): install-libLTLIBRARIES
