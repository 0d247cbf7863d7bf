/* Calls nothing that lies beside GOMP_parallel in a static libgomp. */
int main(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier // @barrier
    }
    return 0;
}
