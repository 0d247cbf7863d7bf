/* Each of two threads makes a task, and then jumps to a barrier at the end of a function. */
static _Atomic int tasks_run;

__attribute__((noinline)) static void meet(void)
{
#pragma omp barrier // @barrier
}

int main(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp task // @task
        tasks_run++;
        meet();
        tasks_run++;
    }
    return tasks_run != 4;
}
