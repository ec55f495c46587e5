using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Reckon;

/// <summary>A player of the bazaar, which keeps every event that it has had.</summary>
internal sealed class Shopper
{
    internal readonly ReckonClient Client;
    internal readonly List<ClientEvent> Events = new List<ClientEvent>();
    /// <summary>The chat of all speakers, each line after its speaker's id.</summary>
    internal readonly List<string> Heard = new List<string>();
    internal readonly List<string> Shouts = new List<string>();
    internal bool HasSeenLoss;

    internal Shopper(string token)
    {
        Client = new ReckonClient(token);
    }

    internal uint Id => Client.Self.Id;

    /// <summary>Each item's id and name.</summary>
    internal IEnumerable<Tuple<ulong, string>> Bag =>
        new Wire(Read(Id, "bag")).Messages(1).Select(item => Tuple.Create(item.Number(1), item.Text(2)));

    internal void Frame()
    {
        Client.Update();
        if (Client.Status == ClientStatus.Ended) throw new Exception("a client ended: " + Client.EndReason);
        HasSeenLoss |= Client.Link.LossDown > 0;
        while (Client.TryNextEvent(out ClientEvent next))
        {
            Events.Add(next);
            if (next.Type == ClientEventType.Message && next.MessageType == Game.FindMessage("say"))
            {
                var chat = new Wire(next.Data);
                Heard.Add($"{chat.Number(3)}: {chat.Text(1)}");
            }
            if (next.Type == ClientEventType.Effect && next.MessageType == Game.FindMessage("shout"))
            {
                Shouts.Add(next.GetText());
            }
        }
    }

    internal void Send(string type, byte[] message)
    {
        if (!Client.TrySendMessage(Game.FindMessage(type), message)) throw new Exception("could not send " + type);
    }

    internal void Send(string type, string text) => Send(type, Encoding.UTF8.GetBytes(text));
    internal byte[] Read(uint entity, string part) => Client.ReadPart(entity, Game.FindPart(part)).ToArray();
    internal string BadgeOf(Shopper other) => Encoding.UTF8.GetString(Read(other.Id, "badge"));
    internal int Count(ClientEventType type) => Events.Count(next => next.Type == type);

    /// <summary>Its id is zero if none is in view.</summary>
    internal Entity Sees(string kind) => Client.Others.FirstOrDefault(other => other.Kind == Game.FindKind(kind));
    internal Entity Sees(Shopper player) => Client.Others.FirstOrDefault(other => other.Id == player.Id);
}
