using System;
using System.Text;

namespace Reckon
{
    /// <summary>Ignore a type that you do not know: a later library may have more.</summary>
    public enum ClientEventType : uint
    {
        /// <summary>From the game's rules.</summary>
        Message,
        CommandConfirmed,
        /// <summary>The zone did not run it, and its predicted effect has been undone.</summary>
        CommandTakenBack,
        /// <summary>The player is now on another server or in another zone. Nothing was lost.</summary>
        Moved,
        /// <summary>The zone was restored after a crash. Messages may have been lost or repeated.</summary>
        Recovered,
        /// <summary>Text from the operator.</summary>
        Notice,
    }

    public struct ClientEvent
    {
        public ClientEventType Type { get; internal set; }
        /// <summary>What TrySendCommand gave.</summary>
        public uint Serial { get; internal set; }
        public Command Command { get; internal set; }
        public int Argument { get; internal set; }
        /// <summary>Of a message or a notice. The next event is read into the same array.</summary>
        public ArraySegment<byte> Data { get; internal set; }

        /// <summary>The data as a new string.</summary>
        public string GetText() => Data.Count == 0 ? "" : Encoding.UTF8.GetString(Data.Array, 0, Data.Count);
    }
}
