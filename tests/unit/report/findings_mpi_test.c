#include "common/profile/folding/fold.h"
#include "report/findings/findings.h"
#include "tests/programs/scale/constructed.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

#define PROMPT_S 1e-5

enum { MIB = 1 << 20 };

static void build_message(int from, int to, double wait_s)
{
    build_calls((struct calls){"MPI_Send", 10, from, PROMPT_S, .peer = to});
    build_calls((struct calls){"MPI_Recv", 12, to, wait_s, .peer = from});
}

static void build_barrier(const double *wait_s)
{
    for (int rank = 0; rank < built.job.ranks; rank++)
        build_calls((struct calls){"MPI_Barrier", 20, rank, wait_s[rank] + PROMPT_S, .peer = ALL});
}

static const char *summary(void)
{
    static char text[4096];
    FILE *stream = fmemopen(text, sizeof text, "w");
    CU_ASSERT(text_summary_write(built_analysis(), (struct text_options){0}, stream));
    fclose(stream);
    return text;
}

TEST(a_healthy_job_gets_one_line)
{
    build_job(2, 1);
    build_message(0, 1, 0.2);
    CU_ASSERT(built_analysis()->findings->count == 0 && says(summary(), "This job looks healthy"));
}

TEST(a_late_sender_is_found_though_every_receive_waits)
{
    build_job(2, 1);
    build_sources();
    build_message(0, 1, 4);
    build_work(30, 0, 0, 0, 6);
    build_work(30, 0, 1, 0, 6);
    build_work(31, 0, 0, 0, 4);
    CU_ASSERT(finds(
        0, 1,
        (struct expected){
            "late_sender", 12, 0, 4, 2,
            "Rank 0 has more work than rank 1. Fixing this would save about 2.00 s of 10.0 s. "
            "Rank 0 spends 4.00 s in f31 (job.c:31); rank 1 spends no time there. "
            "Rank 1 waits 4.00 s in MPI_Recv (job.c:12). Share that work evenly among the "
            "ranks."}));
    CU_ASSERT(is_near(built_analysis()->sites.items->wait_ns, 4));
    CU_ASSERT(says(summary(), "of 10.0 s. Where Rank 0 spends") && says(summary(), "Cost Rank 1") &&
              says(summary(), "Try Share") && !says(summary(), "Unexplained"));
    CU_ASSERT(
        says(summary(), "MPI waiting ########................................ 20.0% ~4.00 s"));
}

TEST(a_function_that_all_run_yields_to_the_caller_that_only_the_late_rank_comes_by)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    build_work(30, 40, 0, 0, 6);
    build_work(30, 40, 1, 0, 6);
    build_work(30, 41, 0, 0, 4);
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 0, 4, 2, "in f41 (job.c:41)"}));
}

TEST(a_late_rank_that_seldom_gets_a_cpu_still_has_its_code_named)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    build_work(31, 0, 0, 0, 0.5);
    built.threads[0][0].cpu_ns = SECOND / 2;
    CU_ASSERT(finds(0, 1,
                    (struct expected){"late_sender", 12, 0, 4, 2,
                                      "without a core. Samples put 500 ms of the delay in f31"}));
}

TEST(an_mpi_call_is_the_cause_only_if_it_explains_much_of_the_delay)
{
    for (int long_call = 0; long_call < 2; long_call++) {
        build_job(2, 1);
        build_message(0, 1, 4);
        build_calls((struct calls){"MPI_Pack", 14, 0, long_call ? 3 : 0.6, .manner = "short"});
        build_calls((struct calls){"MPI_Pack", 14, 1, PROMPT_S, .manner = "short"});
        CU_ASSERT(finds(0, 1,
                        (struct expected){"late_sender", 12, 0, 4, 2,
                                          long_call ? "3.00 s in MPI_Pack" : "is busy for"}));
    }
}

TEST(ranks_that_take_turns_to_be_late_have_no_work_to_hand_over)
{
    build_job(2, 1);
    build_barrier((double[]){3, 0});
    build_calls((struct calls){"MPI_Barrier", 22, 0, PROMPT_S, .peer = ALL});
    build_calls((struct calls){"MPI_Barrier", 22, 1, 3, .peer = ALL});
    CU_ASSERT(finds(0, 2, (struct expected){"collective_imbalance", 20, 1, 3, 1.5, "take turns"}));
}

TEST(a_wait_is_followed_through_a_chain)
{
    build_job(4, 1);
    build_message(3, 2, 2);
    build_message(2, 1, 2);
    build_calls((struct calls){"MPI_Recv", 14, 0, 3, .peer = 1});
    build_calls((struct calls){"MPI_Send", 10, 1, PROMPT_S, .peer = 0});
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 3, 7, 1.75, "Ranks 1-2 each wait"}));
    CU_ASSERT(finds(0, 1,
                    (struct expected){"late_sender", 12, 3, 7, 1.75,
                                      "for rank 1, which waits through 1 more rank for rank 3"}));
}

TEST(a_large_transfer_is_not_waiting)
{
    build_job(2, 1);
    build_calls((struct calls){"MPI_Send", 10, 0, 5, .peer = 1, .bytes = MIB});
    build_calls((struct calls){"MPI_Recv", 12, 1, 5, .peer = 0, .bytes = MIB});
    CU_ASSERT(built_analysis()->findings->count == 0 && built_analysis()->mpi_wait_ns < 1000);
    CU_ASSERT(says(summary(), "No flaw was found. Unexplained: threads lose 50.0% of their time to "
                              "no known cause, most of all in MPI, whose costliest call is"));
}

static void build_exchanges(const char *name, int line, struct calls each)
{
    for (int rank = 0; rank < 2; rank++)
        build_calls((struct calls){name, line, rank, each.seconds, 1 - rank, each.bytes, each.count,
                                   .shortest_s = each.shortest_s, .usual_s = each.usual_s});
}

TEST(ranks_that_take_turns_with_large_messages_wait_beyond_the_usual_call)
{
    build_job(2, 1);
    build_exchanges(
        "MPI_Waitall", 10,
        (struct calls){
            .seconds = 3, .bytes = MIB, .count = 10000, .shortest_s = 150e-6, .usual_s = 200e-6});
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 2 * (3 - 2)));
}

TEST(one_call_that_found_its_data_moved_does_not_make_transfers_read_as_waiting)
{
    build_job(2, 1);
    build_exchanges("MPI_Send", 10,
                    (struct calls){.seconds = 3,
                                   .bytes = MIB / 32,
                                   .count = 100000,
                                   .shortest_s = 8e-6,
                                   .usual_s = 12e-6});
    build_exchanges("MPI_Wait", 11, (struct calls){.seconds = 1e-6, .bytes = MIB / 32, .count = 1});
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 2 * (3 - 1.2)));
}

TEST(a_usual_call_that_always_waits_is_no_transfer)
{
    build_job(2, 1);
    build_calls((struct calls){"MPI_Send", 10, 0, 1, 1, MIB, 10000, .usual_s = 100e-6});
    build_calls((struct calls){"MPI_Recv", 12, 1, 5, 0, MIB, 10000, .usual_s = 500e-6});
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 4));
}

TEST(a_late_receiver_costs_the_send_less_its_transfer)
{
    build_job(2, 1);
    build_calls((struct calls){"MPI_Send", 10, 0, 4, .peer = 1, .bytes = MIB});
    build_calls((struct calls){"MPI_Recv", 12, 1, 1, .peer = 0, .bytes = MIB});
    CU_ASSERT(finds(
        0, 1,
        (struct expected){"late_receiver", 10, 1, 3, 1.5, "Rank 1 is busy for 3.00 s longer"}));
}

TEST(sharing_out_the_work_before_a_collective_gains_the_mean_wait)
{
    build_job(4, 1);
    build_barrier((double[]){4, 4, 0, 4});
    CU_ASSERT(finds(
        0, 1,
        (struct expected){"collective_imbalance", 20, 2, 12, 3, "Ranks 0-1, 3 each wait 4.00 s"}));
    CU_ASSERT_STRING_EQUAL(built_analysis()->findings->items->severity, "high");
}

TEST(short_waits_for_one_rank_at_many_sites_are_one_finding)
{
    build_job(2, 1);
    for (int line = 1; line <= 40; line++) {
        build_calls((struct calls){"MPI_Barrier", line, 0, line == 7 ? 0.3 : 0.1, .peer = ALL});
        build_calls((struct calls){"MPI_Barrier", line, 1, PROMPT_S, .peer = ALL});
    }
    CU_ASSERT(finds(
        0, 1,
        (struct expected){"collective_imbalance", 7, 1, 4.2, 2.1, "39 more places add 3.90 s"}));
}

static void build_wait_for(int late, int line, double seconds)
{
    for (int rank = 0; rank < built.job.ranks; rank++)
        build_calls((struct calls){"MPI_Barrier", line, rank, rank == late ? PROMPT_S : seconds,
                                   .peer = ALL});
}

TEST(long_waits_for_one_rank_are_one_finding_too_and_name_both_of_its_functions)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    build_wait_for(0, 20, 2);
    build_work(31, 0, 0, 0, 4);
    build_work(32, 0, 0, 0, 2);
    CU_ASSERT(
        finds(0, 1, (struct expected){"late_sender", 12, 0, 6, 3, "also has more work in f32"}));
}

TEST(ranks_with_more_of_the_same_work_are_one_cause_and_with_other_work_two)
{
    for (int differs = 0; differs < 2; differs++) {
        build_job(4, 1);
        build_message(0, 2, 4);
        build_calls((struct calls){"MPI_Recv", 14, 3, 3.9, .peer = 1});
        build_work(31, 0, 0, 0, 4);
        build_work(31 + differs, 0, 1, 0, 3.9);
        CU_ASSERT(finds(
            0, 1 + differs,
            (struct expected){"late_sender", 12, 0, differs ? 4 : 7.9, differs ? 1 : 1.975,
                              differs ? "Rank 0 has more work" : "Ranks 0-1 have more work"}));
    }
}

TEST(a_wait_for_a_rank_that_was_kept_waiting_is_part_of_that_delay)
{
    build_job(2, 1);
    build_message(0, 1, 3);
    build_wait_for(1, 20, 3);
    CU_ASSERT(
        finds(0, 1,
              (struct expected){"late_sender", 12, 0, 6, 3,
                                "Rank 0 waits 3.00 s in MPI_Barrier (job.c:20). Send sooner"}));
}

static void finish_early(int rank, double seconds)
{
    int64_t ns = (int64_t)(seconds * 1e9);
    built.ranks[rank].wall_ns -= ns;
    built.state_ns[rank][0][THREAD_USEFUL] -= ns;
}

TEST(ranks_that_finish_apart_are_a_finding_or_part_of_the_waits_for_the_last)
{
    build_job(4, 1);
    for (int rank = 0; rank < 3; rank++)
        finish_early(rank, 4);
    build_work(31, 0, 3, 0, 4);
    CU_ASSERT(finds(0, 1,
                    (struct expected){"rank_imbalance", 31, 3, 12, 3,
                                      "Ranks 0-2 reach MPI_Finalize 4.00 s earlier"}));
    build_job(2, 1);
    build_message(0, 1, 4);
    finish_early(1, 2);
    CU_ASSERT(finds(
        0, 1,
        (struct expected){"late_sender", 12, 0, 6, 3, "reaches MPI_Finalize 2.00 s earlier"}));
    build_job(2, 1);
    finish_early(1, 1);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(a_loss_beside_the_findings_is_said_to_be_unexplained)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    build_exchanges("MPI_Sendrecv", 14,
                    (struct calls){.seconds = 2, .bytes = 16 << 10, .count = 100000});
    CU_ASSERT(built_analysis()->findings->count == 1 &&
              says(summary(), "Unexplained: threads lose 20.0%"));
}

TEST(large_messages_are_a_finding_from_a_tenth_of_the_time)
{
    build_job(2, 1);
    build_exchanges("MPI_Sendrecv", 14, (struct calls){.seconds = 2, .bytes = 64 * (int64_t)MIB});
    CU_ASSERT(
        finds(0, 1, (struct expected){"large_transfers", 14, 0, 4, 2, "20 messages of 64.0 MiB"}));
    build_job(2, 1);
    build_exchanges("MPI_Sendrecv", 14, (struct calls){.seconds = 0.8, .bytes = 64 * (int64_t)MIB});
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(calls_too_slow_for_their_bytes_are_not_put_down_to_those)
{
    build_job(2, 1);
    build_exchanges("MPI_Allreduce", 14, (struct calls){.seconds = 4, .peer = ALL, .bytes = MIB});
    for (size_t index = 0; index < built_analysis()->findings->count; index++)
        CU_ASSERT(!finding_is(&built_analysis()->findings->items[index], "large_transfers"));
}

TEST(a_broadcasts_message_has_its_whole_size)
{
    build_job(2, 1);
    build_calls((struct calls){"MPI_Bcast", 14, 0, 2, ALL, .bytes = 64 * (int64_t)MIB});
    struct mpi_call_row *root = built.profile.sets[ROWS_MPI_CALLS].rows;
    root->bytes_sent = 640 * (wide_int)MIB;
    root->bytes_received = 0;
    build_calls((struct calls){"MPI_Bcast", 14, 1, 2, ALL, .bytes = 64 * (int64_t)MIB});
    CU_ASSERT(
        finds(0, 1, (struct expected){"large_transfers", 14, 0, 4, 2, "20 messages of 64.0 MiB"}));
}

TEST(fewer_calls_also_save_the_work_on_their_line)
{
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        build_calls((struct calls){"MPI_Send", 14, rank, 3, .count = 1000000, .manner = "short"});
        build_work(14, 0, rank, 0, 2);
        build_work(15, 0, rank, 0, 5);
    }
    CU_ASSERT(finds(0, 1, (struct expected){"tiny_messages", 14, 0, 10, 5, NULL}));
}

TEST(code_that_few_samples_show_is_named_with_a_doubt)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    build_work(31, 0, 0, 0, 4);
    ((struct sample_row *)built.profile.sets[ROWS_SAMPLES].rows)->samples = 4;
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 0, 4, 2, "from only 4 samples"}));
}

TEST(a_few_samples_do_not_explain_the_waits_at_many_sites)
{
    build_job(2, 1);
    for (int line = 1; line <= 40; line++) {
        build_calls((struct calls){"MPI_Barrier", line, 0, line == 7 ? 0.11 : 0.1, .peer = ALL});
        build_calls((struct calls){"MPI_Barrier", line, 1, PROMPT_S, .peer = ALL});
    }
    build_work(45, 0, 1, 0, 0.03);
    CU_ASSERT(
        finds(0, 1, (struct expected){"collective_imbalance", 7, 1, 4, 2, "too few samples"}));
}

TEST(a_gap_in_the_samples_is_not_taken_for_sleep)
{
    build_job(2, 1);
    build_barrier((double[]){4, 0});
    build_work(45, 0, 1, 0, 0.03);
    profile_add(&built.profile, ROWS_SOURCES,
                &(struct source_row){"samples", "truncated", "a reason", 1});
    CU_ASSERT(finds(
        0, 1,
        (struct expected){"collective_imbalance", 20, 1, 4, 2, "the samples are incomplete"}));
}

TEST(folded_ranks_cost_what_they_would_if_listed)
{
    build_job(8, 1);
    build_barrier((double[]){4, 4, 4, 4, 4, 0, 4, 4});
    built_analysis();
    profile_fold(&built.profile, 2);
    struct analysis folded;
    example_analyse(&folded, &built.profile);
    const struct finding *finding = folded.findings->items;
    CU_ASSERT(folded.job.folded_ranks > 0 && folded.findings->count == 1 &&
              finding->cause_rank == 5 && is_near(finding->cost_ns, 28) &&
              is_near(finding->gain_ns, 3.5));
    analysis_release(&folded);
}

TEST(spinning_is_waiting_and_polling_amid_work_is_overhead)
{
    build_job(2, 1);
    build_calls((struct calls){"MPI_Test", 12, 1, 3, .manner = "spun", .between_s = 1});
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 0, 4, 2, "polling"}));
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++)
        build_calls((struct calls){"MPI_Test", 12, rank, 2, 1 - rank, .manner = "polled"});
    CU_ASSERT(finds(0, 1, (struct expected){"busy_polling", 12, 0, 4, 2, NULL}));
}

TEST(tiny_messages_are_one_finding_with_their_latency)
{
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        build_calls((struct calls){"MPI_Send", 10, rank, 1, .count = 100000, .manner = "short"});
        build_calls((struct calls){"MPI_Recv", 12, rank, 3, 1 - rank, .count = 100000});
    }
    CU_ASSERT(
        finds(0, 1, (struct expected){"tiny_messages", 10, 0, 8, 4, "200,000 messages of 8 B"}));
}

TEST(waits_too_short_to_be_kept_show_in_the_totals_of_their_site)
{
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        build_calls((struct calls){"MPI_Allreduce", 20, rank, rank ? 7 : 1, .count = 4000000,
                                   .manner = "short"});
        build_calls((struct calls){"MPI_Allreduce", 20, rank, PROMPT_S * 10, .peer = ALL});
    }
    build_work(31, 0, 0, 0, 6);
    CU_ASSERT(finds(0, 2, (struct expected){"collective_imbalance", 20, 0, 6, 3, "in f31"}));
    CU_ASSERT(finds(1, 2, (struct expected){"tiny_messages", 20, 1, 2, 1, NULL}));
}

TEST(tiny_messages_that_take_long_are_slow_for_another_reason)
{
    build_job(1, 1);
    build_calls((struct calls){"MPI_Send", 10, 0, 3, .count = 1000, .manner = "short"});
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(io_is_tiny_or_slow)
{
    build_job(1, 1);
    build_calls((struct calls){"MPI_File_read", 10, 0, 3, .count = 5000, .manner = "short"});
    build_calls((struct calls){"MPI_File_read", 12, 0, 2, .bytes = MIB, .manner = "short"});
    CU_ASSERT(finds(0, 2, (struct expected){"tiny_io", 10, 0, 3, 3, NULL}));
    CU_ASSERT(finds(1, 2, (struct expected){"slow_io", 12, 0, 2, 2, "10 calls of 1.00 MiB each"}));
}

TEST(collective_io_that_one_rank_gets_through_quickly_may_be_waiting)
{
    const char *names[] = {"MPI_File_write", "MPI_File_write_all", "MPI_File_close"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        build_job(2, 1);
        build_calls((struct calls){names[index], 12, 0, 4, .manner = "short"});
        build_calls((struct calls){names[index], 12, 1, 1, .manner = "short"});
        const struct findings *findings = built_analysis()->findings;
        CU_ASSERT(findings->count == 1 &&
                  (strstr(findings->items->text, "may be waiting for rank 1") != NULL) ==
                      (index > 0));
    }
}

TEST(no_cause_is_named_with_a_rank_missing)
{
    build_job(2, 1);
    build_message(0, 1, 4);
    built.job.ranks = 3;
    CU_ASSERT(built_analysis()->findings->count == 0 && says(summary(), "Without every rank"));
    build_job(2, 1);
    build_message(0, 1, 4);
    built.job.ranks = 3;
    built.job.end = "incomplete";
    CU_ASSERT(built_analysis()->findings->count == 0 && !says(summary(), "Parallel efficiency"));
}

/* Both ranks poll for 6 s, which is longer than either is busy for. */
static const struct findings *poll_slowly(int64_t polls)
{
    build_job(2, 1);
    build_sources();
    for (int rank = 0; rank < 2; rank++) {
        build_calls((struct calls){"MPI_Testall", 14, rank, 6, 1 - rank, .count = polls,
                                   .manner = "short", .bytes = 16 << 10});
        build_work(30, 0, rank, 0, 4);
    }
    build_message(0, 1, 1e-3);
    return built_analysis()->findings;
}

TEST(naps_between_polls_are_a_cause_where_no_rank_is_late)
{
    const struct findings *findings = poll_slowly(6000);
    CU_ASSERT(findings->count == 1 && says(findings->items->text, "sleep between polls") &&
              is_near(findings->items->gain_ns, 6));
    CU_ASSERT_EQUAL(poll_slowly(6000000)->count, 0);
}

TEST(waits_that_dwarf_the_transfer_are_not_the_cost_of_tiny_messages)
{
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++)
        build_calls(
            (struct calls){"MPI_Allreduce", 14, rank, 1, ALL, .count = 20000, .shortest_s = 1e-6});
    for (size_t index = 0; index < built_analysis()->findings->count; index++)
        CU_ASSERT(!finding_is(&built_analysis()->findings->items[index], "tiny_messages"));
}
