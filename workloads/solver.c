/* A recursive Sudoku solver on bit sets. It calls no library and takes back every move, so each
 * call executes the same instructions wherever its data lies. */
#include "workloads/parts/support.h"

enum { SIDE = 9, CELLS = SIDE * SIDE, ALL_DIGITS = (1 << SIDE) - 1 };

static const char puzzle[CELLS + 1] = "53..7...."
                                      "6..195..."
                                      ".98....6."
                                      "8...6...3"
                                      "4..8.3..1"
                                      "7...2...6"
                                      ".6.5..28."
                                      "...419..5"
                                      "....8..79";

struct cell {
    uint8_t row, column, box, digit;
};

struct board {
    uint16_t rows[SIDE], columns[SIDE], boxes[SIDE]; /* the digits in use, as bits */
    struct cell open[CELLS];
    size_t open_count;
};

static void toggle(struct board *board, const struct cell *cell, unsigned bit)
{
    board->rows[cell->row] ^= bit;
    board->columns[cell->column] ^= bit;
    board->boxes[cell->box] ^= bit;
}

static void *solver_setup(void)
{
    struct board *board = allocate(sizeof *board);
    *board = (struct board){0};
    for (unsigned i = 0; i < CELLS; i++) {
        unsigned row = i / SIDE, column = i % SIDE;
        struct cell cell = {row, column, row / 3 * 3 + column / 3, 0};
        if (puzzle[i] == '.')
            board->open[board->open_count++] = cell;
        else
            toggle(board, &cell, 1u << (puzzle[i] - '1'));
    }
    return board;
}

/* One frame for each open cell. */
__attribute__((noinline)) static bool solve(struct board *board, struct cell *cell)
{
    if (cell == board->open + board->open_count)
        return true;
    unsigned used = board->rows[cell->row] | board->columns[cell->column] | board->boxes[cell->box];
    for (unsigned left = ~used & ALL_DIGITS; left; left &= left - 1) {
        unsigned bit = left & -left;
        toggle(board, cell, bit);
        bool solved = solve(board, cell + 1);
        toggle(board, cell, bit);
        if (solved) {
            cell->digit = __builtin_ctz(bit) + 1;
            return true;
        }
    }
    return false;
}

/* Returns the digits that it filled in, read as one decimal number, modulo 2^64. */
static uint64_t solver_run(void *state)
{
    struct board *board = state;
    if (!solve(board, board->open))
        return 0;
    uint64_t digits = 0;
    for (size_t i = 0; i < board->open_count; i++)
        digits = digits * 10 + board->open[i].digit;
    return digits;
}

NF_WORKLOAD(.name = "solver", .about = "A recursive Sudoku solver: calls and branches, all in L1",
            .setup = solver_setup, .run = solver_run, .traits = NF_BUILT_IN | NF_BASELINE);
