#include "bridge.h"

#include <string.h>

enum { busy_milliseconds = 5000 };

void gander_configure(sqlite3 *db, int read_only) {
  sqlite3_extended_result_codes(db, 1);
  sqlite3_busy_timeout(db, busy_milliseconds);
  // Otherwise a quoted name that no column has is read as text.
  sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, read_only ? 0 : 1, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, read_only, NULL);
  sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, read_only, NULL);
}

static int bind_cells(sqlite3_stmt *stmt, const cell *c, int count, const char *data, sqlite3_destructor_type keep) {
  int status = SQLITE_OK;
  if (data == NULL) {
    data = ""; // a null pointer would turn empty text into NULL
  }
  for (int i = 1; i <= count && status == SQLITE_OK; i++, c++) {
    switch (c->class) {
    case SQLITE_INTEGER:
      status = sqlite3_bind_int64(stmt, i, c->integer);
      break;
    case SQLITE_FLOAT:
      status = sqlite3_bind_double(stmt, i, c->real);
      break;
    case SQLITE_TEXT:
      status = sqlite3_bind_text64(stmt, i, data + c->integer, c->size, keep, SQLITE_UTF8);
      break;
    case SQLITE_BLOB:
      status = sqlite3_bind_blob64(stmt, i, data + c->integer, c->size, keep);
      break;
    default:
      status = sqlite3_bind_null(stmt, i);
    }
  }
  return status;
}

// gander_bind readies a query, with a copy of its arguments.
int gander_bind(sqlite3_stmt *stmt, const void *cells, int count, const char *data) {
  sqlite3_reset(stmt);
  return bind_cells(stmt, cells, count, data, SQLITE_TRANSIENT);
}

// gander_run runs a statement again and again, each time on the next cells.
int gander_run(sqlite3_stmt *stmt, const void *cells, int64_t runs, const char *data) {
  int count = sqlite3_bind_parameter_count(stmt), status = SQLITE_OK;
  for (int64_t run = 0; run < runs && status == SQLITE_OK; run++) {
    status = bind_cells(stmt, (const cell *)cells + run * count, count, data, SQLITE_STATIC);
    if (status == SQLITE_OK) {
      sqlite3_step(stmt);
      status = sqlite3_reset(stmt);
    }
  }
  sqlite3_clear_bindings(stmt); // they point into Go's memory
  return status;
}

// copy_row returns where the row's data ends. If that is past room, the copy is incomplete.
static int64_t copy_row(sqlite3_stmt *stmt, cell *c, int width, char *data, int64_t used, int64_t room) {
  for (int i = 0; i < width; i++, c++) {
    sqlite3_value *value = sqlite3_column_value(stmt, i);
    *c = (cell){.class = sqlite3_value_type(value)};
    switch (c->class) {
    case SQLITE_INTEGER:
      c->integer = sqlite3_value_int64(value);
      break;
    case SQLITE_FLOAT:
      c->real = sqlite3_value_double(value);
      break;
    case SQLITE_NULL:
      c->class = 0;
      break;
    default: {
      const void *bytes = c->class == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
      c->size = bytes == NULL ? 0 : sqlite3_value_bytes(value);
      c->integer = used;
      used += c->size;
      if (c->size > 0 && used <= room) {
        memcpy(data + c->integer, bytes, c->size);
      }
    }
    }
  }
  return used;
}

// gander_fetch copies rows until the query ends, or the cells or the data are full.
fetched gander_fetch(sqlite3_stmt *stmt, int on_row, void *cells, int64_t rows, char *data, int64_t used, int64_t room) {
  fetched f = {.status = on_row ? SQLITE_ROW : sqlite3_step(stmt), .used = used};
  int width = sqlite3_column_count(stmt);
  for (; f.status == SQLITE_ROW && f.rows < rows; f.status = sqlite3_step(stmt)) {
    int64_t end = copy_row(stmt, (cell *)cells + f.rows * width, width, data, f.used, room);
    if (end > room) {
      f.wanted = end - f.used;
      break;
    }
    f.used = end;
    f.rows++;
  }
  return f;
}
