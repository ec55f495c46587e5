// Joins the arena, runs at the first player that it sees, and fires until the zone says that a shot has hit.
//   curl -s -d '{"player": "ada"}' http://127.0.0.1:7401/v1/join | jq -r .connect_token | duel
#include <math.h>
#include <reckon/client.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

static reckon_result check(reckon_result result) {
  if (result >= 0) return result;
  fprintf(stderr, "duel: %s\n", reckon_result_text(result));
  exit(1);
}

static reckon_field field(uint32_t kind, const char* name) {
  reckon_field found;
  check(reckon_find_field(kind, name, &found));
  return found;
}

int main(void) {
  char token[4096];
  reckon_client client;
  uint32_t rifle;
  check(reckon_find_command("rifle", &rifle));
  check(reckon_connect(token, (uint32_t)fread(token, 1, sizeof token, stdin), &client));

  reckon_state state = {sizeof state};
  reckon_entity self = {sizeof self}, other = {sizeof other};
  double hits = 0, run_m = 0;
  while ((hits == 0 || run_m < 2) && state.status != RECKON_STATUS_ENDED) {
    thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    check(reckon_update(client));
    check(reckon_get_state(client, &state));
    const reckon_entity before = self;
    if (reckon_get_self(client, &self) != RECKON_OK || before.id == 0) continue;
    run_m += hypotf(self.position[0] - before.position[0], self.position[1] - before.position[1]);
    check(reckon_read_self(client, field(RECKON_KIND_PLAYER, "hits"), &hits));
    for (uint32_t i = 0; check(reckon_get_other(client, i, &other)) == RECKON_OK; ++i) {
      if (other.kind != RECKON_KIND_PLAYER) continue;
      const double angle = atan2f(other.position[1] - self.position[1], other.position[0] - self.position[0]);
      check(reckon_set_input(client, field(RECKON_KIND_INPUT, "yaw"), angle * 57.29578));
      check(reckon_set_input(client, field(RECKON_KIND_INPUT, "move_x"), cos(angle) / 4));
      check(reckon_set_input(client, field(RECKON_KIND_INPUT, "move_y"), sin(angle) / 4));
      check(reckon_send_command(client, rifle, 0, NULL));
      break;
    }
    for (reckon_event event = {sizeof event}; reckon_next_event(client, &event, NULL) == RECKON_OK;) continue;
  }
  const char* reason;
  check(reckon_get_end_reason(client, &reason));
  *reason ? fprintf(stderr, "duel: %s\n", reason) : printf("Ran %.0f m, and hit player %u.\n", run_m, other.id);
  check(reckon_destroy(client));
  return state.status == RECKON_STATUS_ENDED;
}
