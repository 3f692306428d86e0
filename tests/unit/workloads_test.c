/* The built-in workloads' answers, from the ready-made bundle, against figures found another way.
 */
#include "tests/bundle/hosted.h"
#include "tests/unit/unit.h"
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t answer(const char *name, const char *param, uint64_t value)
{
    struct hosted hosted = hosted_start(name, param, value, 0, 1);
    uint64_t first = hosted_run(&hosted);
    for (int sample = 0; sample < 20; sample++)
        assert_int_equal(hosted_run(&hosted), first);
    return first;
}

/* Single-steps one call in a child. The count includes a constant for the way in and out. */
static uint64_t steps(struct hosted hosted)
{
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(1);
        raise(SIGSTOP);
        hosted.workload->run(hosted.state);
        __builtin_trap();
    }
    uint64_t count = 0;
    int status;
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status) &&
           WSTOPSIG(status) != SIGILL) {
        ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
        count++;
    }
    if (!WIFSTOPPED(status)) {
        print_message("skipped: this system does not allow ptrace\n");
        skip();
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return count;
}

static uint64_t instructions(struct hosted hosted)
{
    enum { EMPTY = 2 };
    uint64_t count = steps(hosted);
    return count - steps(hosted_start("empty", "", 0, 0, 1)) + EMPTY;
}

TEST(chains_apply_as_many_operations_as_asked)
{
    static const uint64_t lengths[] = {0, 1, 99, 100, 101, 1000, 100000};
    for (size_t i = 0; i < ARRAY_LEN(lengths); i++) {
        uint64_t power = 1;
        for (uint64_t op = 0; op < lengths[i]; op++)
            power *= 3;
        assert_int_equal(answer("add-chain", "ops", lengths[i]), 1 + 3 * lengths[i]);
        assert_int_equal(answer("imul-chain", "ops", lengths[i]), power);
    }
}

TEST(chains_execute_the_documented_instruction_count)
{
    assert_int_equal(instructions(hosted_start("add-chain", "ops", 1000, 0, 1)), 1028);
    assert_int_equal(instructions(hosted_start("imul-chain", "ops", 207, 0, 1)), 233);
}

TEST(solver_finds_the_solution)
{
    static const char puzzle[] =
        "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6.5..28....419..5....8..79";
    static const char solution[] =
        "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
    uint64_t digits = 0;
    for (size_t i = 0; puzzle[i]; i++)
        if (puzzle[i] == '.')
            digits = digits * 10 + (solution[i] - '0');
    assert_int_equal(answer("solver", "", 0), digits);
}

TEST(chase_moves_a_thousand_hops_along_one_cycle)
{
    static const uint64_t sizes[] = {64, 4096, 64 * 999, 64 * 1001, 1 << 20};
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++)
        assert_int_equal(answer("chase", "size", sizes[i]), 1000 % (sizes[i] / 64));
}

/* RFC 8439, section 2.3.2. The workload's setup compares the whole block. */
TEST(chacha20_gives_the_published_block)
{
    assert_int_equal(answer("chacha20", "size", 64), 0xe4e7f110);
}

TEST(branchy_takes_the_share_asked)
{
    assert_int_equal(answer("branchy", "taken", 0), 0);
    assert_int_equal(answer("branchy", "taken", 37), 370);
    assert_int_equal(answer("branchy", "taken", 100), 1000);
}

TEST(memcpy_copies_to_the_last_byte)
{
    assert_int_equal(answer("memcpy", "size", 1), 1);
    assert_int_equal(answer("memcpy", "size", 4099), 4098 % 251 + 1);
}

TEST(split_crosses_a_page_just_when_bit_4_of_the_heap_is_set)
{
    for (size_t offset = 0; offset < 4096; offset += 16 * 7) {
        uintptr_t address = (uintptr_t)hosted_start("split", "", 0, offset, 1).state;
        assert_int_equal(address / 4096 != (address + 15) / 4096, (offset & 16) != 0);
    }
}

TEST(every_call_reaches_the_callee)
{
    static const char *const names[] = {"direct-call", "plt-lazy", "plt-eager"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        assert_int_equal(answer(names[i], "distance", 16 << 10), 1000);
        assert_int_equal(answer(names[i], "distance", 8 << 20), 1000);
    }
}

TEST(only_the_first_lazy_call_goes_through_the_resolver)
{
    enum { RESOLVER = 6 };
    uint64_t direct = steps(hosted_start("direct-call", "distance", 1 << 20, 0, 1));
    uint64_t eager = steps(hosted_start("plt-eager", "distance", 1 << 20, 0, 1));
    struct hosted lazy = hosted_start("plt-lazy", "distance", 1 << 20, 0, 1);
    assert_int_equal(eager, direct + 1000);
    assert_int_equal(steps(lazy), eager + RESOLVER);
    hosted_run(&lazy);
    assert_int_equal(steps(lazy), eager);
}

static int32_t call_distance(uint64_t seed)
{
    enum { CALL_OPERAND = 8 };
    const char *caller = hosted_start("direct-call", "distance", 1 << 20, 0, seed).state;
    return *(const int32_t *)(caller + CALL_OPERAND);
}

TEST(the_callee_moves_with_the_seed)
{
    for (uint64_t seed = 1; seed < 20; seed++) {
        assert_in_range(call_distance(seed), 16000, 1 << 20);
        assert_int_not_equal(call_distance(seed), call_distance(seed + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_apply_as_many_operations_as_asked),
        cmocka_unit_test(chains_execute_the_documented_instruction_count),
        cmocka_unit_test(solver_finds_the_solution),
        cmocka_unit_test(chase_moves_a_thousand_hops_along_one_cycle),
        cmocka_unit_test(chacha20_gives_the_published_block),
        cmocka_unit_test(branchy_takes_the_share_asked),
        cmocka_unit_test(memcpy_copies_to_the_last_byte),
        cmocka_unit_test(split_crosses_a_page_just_when_bit_4_of_the_heap_is_set),
        cmocka_unit_test(every_call_reaches_the_callee),
        cmocka_unit_test(only_the_first_lazy_call_goes_through_the_resolver),
        cmocka_unit_test(the_callee_moves_with_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
