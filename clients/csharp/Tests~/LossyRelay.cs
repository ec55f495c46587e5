// Carries datagrams between players and a zone server, and loses one in 20 each way.
// The server listens on 127.0.0.1:PORT and advertises 127.0.0.2:PORT, where this listens. PORT is the argument.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;

internal static class LossyRelay
{
    private static void Main(string[] arguments)
    {
        var server = new IPEndPoint(IPAddress.Loopback, int.Parse(arguments[0]));
        Socket front = Bind(new IPEndPoint(IPAddress.Parse("127.0.0.2"), server.Port));
        Console.WriteLine("listening");
        // A socket for each player, since the server tells them apart by their addresses.
        var players = new Dictionary<Socket, EndPoint>();
        var random = new Random(1);
        var datagram = new byte[2048];
        while (true)
        {
            var ready = new List<Socket>(players.Keys) { front };
            Socket.Select(ready, null, null, -1);
            foreach (Socket socket in ready)
            {
                EndPoint from = new IPEndPoint(IPAddress.Any, 0);
                int size = socket.ReceiveFrom(datagram, ref from);
                if (random.Next(20) == 0) continue;
                if (socket != front)
                {
                    front.SendTo(datagram, size, SocketFlags.None, players[socket]);
                    continue;
                }
                Socket back = players.FirstOrDefault(player => player.Value.Equals(from)).Key;
                if (back == null) players[back = Bind(new IPEndPoint(IPAddress.Loopback, 0))] = from;
                back.SendTo(datagram, size, SocketFlags.None, server);
            }
        }
    }

    private static Socket Bind(IPEndPoint address)
    {
        var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
        socket.Bind(address);
        return socket;
    }
}
