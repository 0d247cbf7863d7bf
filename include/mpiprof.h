/* mpiprof's user API, for C and C++. Link with -lmpiprof, or with -lmpiprof-dummy for calls that do
 * nothing. With MPIPROF_DISABLE defined, the calls compile to nothing and need no library.
 *
 * Any thread may call these, though not from a signal handler. They keep errno. */
#ifndef MPIPROF_H
#define MPIPROF_H

#include <stdint.h>

#ifndef MPIPROF_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Regions nest, and belong to the calling thread. A name is copied, less the spaces around it. */
void mpiprof_region_begin(const char *name);
void mpiprof_region_end(const char *name);

/* The calling thread's totals so far in the regions of this name and all within them. They are 0
 * if it has begun none, or is not profiled. */
double mpiprof_region_seconds(const char *name);
int64_t mpiprof_region_calls(const char *name);

/* The same for one of the events that --counters names. -1 if that is not being counted. */
int64_t mpiprof_region_counter(const char *name, const char *counter);

/* These act on the whole process, and need nothing of other ranks. */
void mpiprof_start(void);
void mpiprof_stop(void);
void mpiprof_reset(void); /* discards what has been measured */
void mpiprof_dump(void);  /* writes a numbered report of it */

#ifdef __cplusplus
}
#endif

#else

/* The arguments count as used, but are not evaluated. */
#define mpiprof_region_begin(name) ((void)(0 && (name)[0]))
#define mpiprof_region_end(name) ((void)(0 && (name)[0]))
#define mpiprof_region_seconds(name) ((void)(0 && (name)[0]), 0.0)
#define mpiprof_region_calls(name) ((void)(0 && (name)[0]), (int64_t)0)
#define mpiprof_region_counter(name, counter) ((void)(0 && (name)[0] && (counter)[0]), (int64_t)-1)
#define mpiprof_start() ((void)0)
#define mpiprof_stop() ((void)0)
#define mpiprof_reset() ((void)0)
#define mpiprof_dump() ((void)0)

#endif

#ifdef __cplusplus

#include <string>

namespace mpiprof
{

/* A region that lasts as long as this object: mpiprof::region guard("solve"); */
class region
{
#ifndef MPIPROF_DISABLE
  public:
    explicit region(const char *name) : name_(name ? name : "")
    {
        mpiprof_region_begin(name_.c_str());
    }
    explicit region(const std::string &name) : name_(name)
    {
        mpiprof_region_begin(name_.c_str());
    }
    ~region()
    {
        mpiprof_region_end(name_.c_str());
    }

  private:
    std::string name_;
#else
  public:
    explicit region(const char * /*name*/)
    {
    }
    explicit region(const std::string & /*name*/)
    {
    }

  private:
#endif
    region(const region &);
    region &operator=(const region &);
};

} // namespace mpiprof

#endif

#endif
