/* A cell's number, as a spreadsheet of any country writes it. Pure functions: any thread. */
#pragma once

typedef enum {
    DRT_NUMBER_VALID, /* NaN for a cell that is empty or says "NA" */
    DRT_NUMBER_AMBIGUOUS,
    DRT_NUMBER_INVALID,
} DrtNumberResult;

/* The decimal mark that this number proves its file to have: '.', ',' or 0. "1.234" proves none. */
char drt_log_number_find_mark(const char *text);

/* The file's decimal mark, which may be 0, decides only where the number does not. */
DrtNumberResult drt_log_number_parse(const char *text, char decimal_mark, double *value);
