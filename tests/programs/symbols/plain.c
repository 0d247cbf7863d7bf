/* A program with no MPI, to link in several ways. */
int main(void)
{
    return 7;
}
