// Commands aim only at listeners that these tests have started. The client is this program itself.
#include "os/file.h"
#include "os/listener.h"
#include "support/boxes.h"
#include "support/server.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static Str client; // this program's bytes, since an ordinary user may not reach its folder

// `place` is a port on loopback, a socket file, or an abstract name after @.
static socklen_t address_of(const char *place, SocketAddress *address) {
    char *end = NULL;
    uint16_t port = (uint16_t)strtoul(place, &end, 10);
    *address = (SocketAddress){.bytes = {0}};
    if (!*end) {
        address->v4 = (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
        return sizeof address->v4;
    }
    address->file.sun_family = AF_UNIX;
    snprintf(address->file.sun_path, sizeof address->file.sun_path, "%s", place);
    if (*place == '@')
        address->file.sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(place));
}

// `how` is connect, sendto, sendmsg or sendmmsg; or own, which first listens there.
static bool reach(const char *how, const char *place) {
    SocketAddress address;
    socklen_t size = address_of(place, &address);
    int type = strncmp(how, "send", 4) == 0 ? SOCK_DGRAM : SOCK_STREAM;
    if (strcmp(how, "own") == 0) {
        int server = socket(address.any.sa_family, type, 0);
        if (bind(server, &address.any, size) != 0 || listen(server, 1) != 0 ||
            getsockname(server, &address.any, &size) != 0)
            return false;
    }
    int own = socket(address.any.sa_family, type, 0);
    char byte = 'x';
    struct mmsghdr message = {{&address, size, &(struct iovec){&byte, 1}, 1}};
    return strcmp(how, "sendto") == 0     ? sendto(own, &byte, 1, 0, &address.any, size) == 1
           : strcmp(how, "sendmsg") == 0  ? sendmsg(own, &message.msg_hdr, 0) == 1
           : strcmp(how, "sendmmsg") == 0 ? sendmmsg(own, &message, 1, 0) == 1
                                          : connect(own, &address.any, size) == 0;
}

static Boxes *open_with_client(Boxes *boxes) {
    boxes->permits.unconfined = true;
    boxes_open(boxes);
    assert_ok(file_write_program(boxes->arena,
                                 path_join(boxes->arena, box_shelf(boxes->box), "client"), client));
    box_listen(boxes->box);
    return boxes;
}

static bool reaches(Boxes *boxes, const char *how, const char *place) {
    Finished finished =
        boxes_run(boxes, format(boxes->arena, "exec \"$SHELF/client\" %s \"%s\"", how, place));
    assert_int_equal(finished.ending, ENDING_EXIT);
    assert_in_range(finished.code, 0, 1);
    return finished.code == 0;
}

static Strings denied(Boxes *boxes, DenialKind kind) {
    Denials denials = {0};
    box_take_denials(boxes->box, boxes->arena, &denials);
    Strings places = {0};
    array_each (denial, &denials)
        if (denial->kind == kind)
            array_push(boxes->arena, &places, denial->place);
    return places;
}

static bool admits(Boxes *boxes, const char *words) {
    Confinement confinement = box_confinement(boxes->box);
    Weaknesses weaknesses = confinement_weaknesses(boxes->arena, &confinement);
    array_each (weakness, &weaknesses)
        if (strstr(weakness->how, words))
            return true;
    return false;
}

static void a_command_reaches_its_own_servers(void **state) {
    Boxes *boxes = open_with_client(*state);
    assert_true(reaches(boxes, "own", "0"));
    assert_true(reaches(boxes, "own", "socket"));
    assert_true(reaches(boxes, "own", "$TMPDIR/s"));
    assert_true(reaches(boxes, "own", format(boxes->arena, "@darn-test-%d", getpid())));
    assert_int_equal(denied(boxes, DENIAL_ADDRESS).count + denied(boxes, DENIAL_SOCKET).count, 0);
}

static void no_other_port_is_reached_unless_darn_admits_it(void **state) {
    Boxes *boxes = open_with_client(*state);
    const char *ways[] = {"connect", "sendto", "sendmsg", "sendmmsg"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Server server = server_on_loopback(i ? SOCK_DGRAM : SOCK_STREAM);
        box_listen(boxes->box);
        reaches(boxes, ways[i], format(boxes->arena, "%d", server.port));
        assert_int_equal(server_was_reached(server), admits(boxes, "the network"));
        Strings addresses = denied(boxes, DENIAL_ADDRESS);
        assert_int_equal(addresses.count, box_confinement(boxes->box).filter);
        array_each (address, &addresses)
            assert_string_equal(*address, format(boxes->arena, "127.0.0.1:%d", server.port));
        server_close(server);
    }
}

static void no_other_socket_file_is_reached_unless_darn_admits_it(void **state) {
    Boxes *boxes = *state;
    const char *path = path_join(boxes->arena, boxes->outside, "s");
    Server server = server_on_file(path);
    assert_int_equal(symlink(path, path_join(boxes->arena, boxes->root, "link")), 0);
    open_with_client(boxes);
    reaches(boxes, "connect", path);
    reaches(boxes, "connect", "link");
    assert_true(!server_was_reached(server) || admits(boxes, "socket files"));
    Strings sockets = denied(boxes, DENIAL_SOCKET);
    assert_int_equal(sockets.count, box_confinement(boxes->box).filter);
    array_each (socket, &sockets)
        assert_string_equal(*socket, path);
    server_close(server);
}

static void each_permit_opens_only_its_own_way(void **state) {
    Boxes *boxes = *state;
    const char *path = path_join(boxes->arena, boxes->outside, "s");
    Server file = server_on_file(path);
    Server port = server_on_loopback(SOCK_STREAM);
    for (int network = 0; network < 2; network++) {
        boxes->permits = (Permits){network, {&boxes->outside, !network}};
        open_with_client(boxes);
        reaches(boxes, "connect", format(boxes->arena, "%d", port.port));
        reaches(boxes, "connect", path);
        assert_int_equal(server_was_reached(port), network || admits(boxes, "the network"));
        assert_true(server_was_reached(file) == !network || admits(boxes, "socket files"));
        boxes_close(boxes);
    }
    server_close(file);
    server_close(port);
}

static void a_box_has_a_filter_where_the_kernel_has_seccomp(void **state) {
    Boxes *boxes = boxes_open(*state);
    assert_true(box_confinement(boxes->box).filter);
    assert_false(admits(boxes, "reach"));
}

static bool is_local(const char *host) {
    SocketAddress address = {.any.sa_family = strchr(host, ':') ? AF_INET6 : AF_INET};
    void *bytes = strchr(host, ':') ? (void *)&address.v6.sin6_addr : &address.v4.sin_addr;
    assert_int_equal(inet_pton(address.any.sa_family, host, bytes), 1);
    return address_is_local(&address);
}

// Nothing is sent to these.
static void only_loopback_addresses_are_local(void **state) {
    (void)state;
    const char *local[] = {"127.0.0.1", "127.9.8.7", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"};
    const char *remote[] = {"192.0.2.127", "128.0.0.1", "2001:db8::1", "::ffff:192.0.2.1"};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        assert_true(is_local(local[i]));
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        assert_false(is_local(remote[i]));
}

int main(int count, char **arguments) {
    if (count == 3)
        _exit(!reach(arguments[1], arguments[2]));
    static Arena *arena;
    arena = arena_new();
    if (file_read(arena, "/proc/self/exe", SIZE_MAX, &client))
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        box_test(a_command_reaches_its_own_servers),
        box_test(no_other_port_is_reached_unless_darn_admits_it),
        box_test(no_other_socket_file_is_reached_unless_darn_admits_it),
        box_test(each_permit_opens_only_its_own_way),
        box_test(a_box_has_a_filter_where_the_kernel_has_seccomp),
        cmocka_unit_test(only_loopback_addresses_are_local),
    };
    return boxes_run_tests(tests, COUNT_OF(tests)) |
           boxes_run_tests_without(WITHOUT_SECCOMP, tests, 3) |
           boxes_run_tests_without(WITHOUT_LANDLOCK | WITHOUT_NETWORK_NAMESPACES, tests, 3);
}
