/* Native code between two Python frames. */
int relay(int (*callback)(void));

int relay(int (*callback)(void))
{
    return callback() + 1; /* @relay */
}
