#include <sqlite3.h>
#include <stdint.h>

// A cell is one value, laid out as Cell in rows.go.
typedef struct {
  int32_t class; // 0 for NULL, else SQLITE_INTEGER to SQLITE_BLOB
  uint32_t size; // of text or a blob
  union {
    int64_t integer; // or where text or a blob starts in the data
    double real;
  };
} cell;

// A fetched says how far gander_fetch came.
typedef struct {
  int status;     // SQLITE_ROW if the statement rests on a row that was not copied
  int64_t rows;   // copied
  int64_t used;   // bytes of data, earlier ones included
  int64_t wanted; // bytes that the next row needs, if that is why it stopped
} fetched;

void gander_configure(sqlite3 *db, int read_only);
int gander_bind(sqlite3_stmt *stmt, const void *cells, int count, const char *data);
int gander_run(sqlite3_stmt *stmt, const void *cells, int64_t runs, const char *data);
fetched gander_fetch(sqlite3_stmt *stmt, int on_row, void *cells, int64_t rows, char *data, int64_t used, int64_t room);
