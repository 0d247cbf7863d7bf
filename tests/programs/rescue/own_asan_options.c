/* Hides the default options that the profiler gives AddressSanitizer. */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

int main(void)
{
    return 0;
}
