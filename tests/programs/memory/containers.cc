// Blocks that C++ allocates, directly and through containers. Also built as a library.
#include <cstdint>
#include <dlfcn.h>
#include <list>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace mesh
{
int lookup[300000];
}

struct alignas(256) Tile {
    char bytes[256000];
};

struct Item {
    char bytes[184]; // a node of a list adds two pointers
};

void *volatile kept;

__attribute__((noinline)) static void use_scratch()
{
    std::vector<char> scratch(5000000); // @scratch
    kept = scratch.data();
}

extern "C" int plant()
{
    void *absent = dlopen("./absent.so", RTLD_LAZY);
    use_scratch();
    use_scratch();
    if (absent || !dlerror())
        return 3;
    double *array = new double[1000000]; // @array
    kept = array;
    Tile *tile = new Tile; // @aligned
    kept = tile;
    char *quiet = new (std::nothrow) char[700000]; // @nothrow
    kept = quiet;
    std::vector<double> grown;
    // NOLINTBEGIN(performance-inefficient-vector-operation): it is meant to grow
    for (int index = 0; index < 1 << 20; index++)
        grown.push_back(index); // @grown
    // NOLINTEND(performance-inefficient-vector-operation)
    std::string text;
    text.reserve(2999999); // @string
    kept = &text[0];
    auto owned = std::make_unique<int[]>(1000000); // @unique
    kept = owned.get();
    std::list<Item> items;
    for (int index = 0; index < 100000; index++)
        items.emplace_back(); // @list
    std::thread([] {
        std::vector<char> own(600000); // @lambda
        kept = own.data();
    }).join();
    bool is_aligned = reinterpret_cast<std::uintptr_t>(tile) % alignof(Tile) == 0;
    delete[] array;
    delete tile;
    delete[] quiet;

    volatile std::size_t too_much = SIZE_MAX / 4;
    try {
        kept = new char[too_much];
    } catch (const std::bad_alloc &) {
        return !is_aligned;
    }
    return 2;
}

int main()
{
    return plant();
}
